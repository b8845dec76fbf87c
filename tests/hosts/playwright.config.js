import { defineConfig } from "@playwright/test";
import { launchOptions } from "../support/world.js";
import { HOSTS } from "./hosts.js";

export default defineConfig({
  testDir: ".",
  outputDir: "../test-results",
  forbidOnly: true,
  workers: 1,
  // A test that passes only on a retry is reported as flaky. Treat that as a race to find.
  retries: 1,
  timeout: 300_000,
  expect: { timeout: 90_000 },
  reporter: "list",
  use: { launchOptions },
  projects: Object.keys(HOSTS).map((name) => ({ name, testMatch: ["loop.spec.js", `${name}.spec.js`] })),
});
