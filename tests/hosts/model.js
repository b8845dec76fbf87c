// A model on loopback that follows a script, in each host's own protocol.

import { createServer } from "node:http";

/**
 * A call of a tool, by the name that the host gives it.
 * @typedef {{ name: string, input: object, namespace?: string, isMcp?: boolean }} Call
 */

export class Model {
  /** @type {(Call | (() => Call | Promise<Call>))[]} What is still to do. With none left, it ends its turn. */
  steps = [];
  /** The bodies of the requests of the agent's own loop. */
  requests = [];
  /** How many times it has ended its turn. */
  turns = 0;

  /** @param {Call} pause A harmless call, by which to pass the time. */
  constructor(pause) {
    this.pause = pause;
  }

  async start() {
    this.server = createServer((request, response) => this.#answer(request, response));
    await new Promise((done) => this.server.listen(0, "127.0.0.1", done));
    this.url = `http://127.0.0.1:${this.server.address().port}`;
    return this;
  }

  close() {
    this.server.closeAllConnections();
    this.server.close();
  }

  /** Adds steps to the script. */
  will(...steps) {
    this.steps.push(...steps);
  }

  /** The messages of the last request. */
  conversation() {
    const { messages, input, contents } = this.requests.at(-1) ?? {};
    return messages ?? input ?? contents ?? [];
  }

  /** Every text of the conversation so far, without the tools' descriptions. */
  heard() {
    const { tools: _, ...rest } = this.requests.at(-1) ?? {};
    return texts(rest).join("\n");
  }

  async #answer(request, response) {
    const protocol = PROTOCOLS.find(({ path }) => path.test(request.url));
    const bytes = Buffer.concat(await request.toArray());
    if (!protocol || request.method !== "POST") return response.writeHead(404).end("{}");
    const body = JSON.parse(bytes);
    let call;
    // A request without tools is one on the side, as for the conversation's title.
    if (body.tools?.length) {
      this.requests.push(body);
      const step = this.steps.shift();
      call = typeof step === "function" ? await step() : step;
      // A host may send its first request before it has connected to its MCP servers.
      if (call?.isMcp && !bytes.includes("start_review")) {
        this.steps.unshift(call);
        call = this.pause;
      }
      if (!call) this.turns += 1;
    }
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    for (const event of protocol.events(call, `call_${this.requests.length}`)) {
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`);
    }
    response.end();
  }
}

function texts(value) {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(texts) : [];
}

const LAST_WORDS = "That is all for now.";

function anthropic(call, id) {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model: "script",
    content: [],
    usage,
  };
  const block = call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: LAST_WORDS };
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function responses(call, id) {
  const { name, namespace, input } = call ?? {};
  const item = call
    ? { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(input) }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: LAST_WORDS }] };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id } },
  ];
}

function gemini(call) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: LAST_WORDS };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

function completions(call, id) {
  const named = { name: call?.name, arguments: JSON.stringify(call?.input) };
  const delta = call
    ? { role: "assistant", tool_calls: [{ index: 0, id, type: "function", function: named }] }
    : { role: "assistant", content: LAST_WORDS };
  return [
    { id, choices: [{ index: 0, delta }] },
    { id, choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }] },
    "[DONE]",
  ];
}

const PROTOCOLS = [
  { path: /\/v1\/messages(\?|$)/, events: anthropic },
  { path: /\/v1\/responses$/, events: responses },
  { path: /:streamGenerateContent/, events: gemini },
  { path: /\/v1\/chat\/completions$/, events: completions },
];
