// The installed package as plain modules in headless Chromium, whose program CHROMIUM names.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { chromium } from "playwright-core";

const PAGE = `
  <script type="importmap">{"imports": {"labelmeter": "/node_modules/labelmeter/dist/index.js"}}</script>
  <script type="module">
    import { report } from "/report.js";
    document.body.appendChild(document.createElement("pre")).textContent = report();
  </script>`;

test("Chromium gets the native library's bits", async (context) => {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  context.after(() => browser.close());
  const page = await browser.newPage();
  page.on("pageerror", (error) => context.diagnostic(String(error)));
  // Every request is answered from this folder, so no server is needed.
  await page.route("**", (route) => {
    const path = new URL(route.request().url()).pathname.slice(1);
    return route.fulfill(path ? { path } : { contentType: "text/html", body: PAGE });
  });
  await page.goto("http://localhost/");
  assert.equal(await page.textContent("pre"), readFileSync("native.txt", "utf8"));
});
