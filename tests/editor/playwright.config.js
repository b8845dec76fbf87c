import { defineConfig } from "@playwright/test";
import { launchOptions } from "../support/world.js";

export default defineConfig({
  testDir: ".",
  outputDir: "../test-results",
  forbidOnly: true,
  workers: 1,
  // The editor draws its lists again at times that a test cannot see, and can then lose a click.
  // A test that passes only on a retry is reported as flaky.
  retries: 2,
  timeout: 300_000,
  expect: { timeout: 45_000 },
  reporter: "list",
  use: {
    launchOptions,
    viewport: { width: 1440, height: 900 },
    actionTimeout: 45_000,
    screenshot: "only-on-failure",
  },
});
