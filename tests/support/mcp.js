// A test whose agent has the MCP server, through the official SDK's client.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { test as base } from "./fixtures.js";

export const test = base.extend({
  client: async ({ ana }, use) => {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(
      new StdioClientTransport({ command: ana.world.binary, args: ["mcp"], cwd: ana.dir, env: ana.env }),
    );
    await client.listTools();
    await use(client);
    await client.close();
  },
  call: async ({ client }, use) => {
    await use(async (name, input, options) => {
      const result = await client.callTool({ name, arguments: input }, undefined, options);
      return result.isError ? JSON.parse(result.content[0].text) : result.structuredContent;
    });
  },
});
