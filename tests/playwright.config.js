import { defineConfig } from "@playwright/test";
import { launchOptions } from "./support/world.js";

export default defineConfig({
  testDir: ".",
  testMatch: "**/*.spec.js",
  testIgnore: ["editor/**", "tests/hosts/**"],
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  // A test that passes only on a retry is reported as flaky. Treat that as a race to find.
  retries: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: { launchOptions, viewport: { width: 1280, height: 800 } },
});
