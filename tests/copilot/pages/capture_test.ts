import { deepStrictEqual as same, match, ok, rejects } from "node:assert/strict";
import { capturePage, launchBrowser } from "../../../lib/copilot/web/capture.ts";
import { bystander, redirect, site, typed } from "../site.ts";
import { testWithChromium } from "./support.ts";

const sizeOf = (png) =>
  [16, 20].map((at) => new DataView(png.buffer, png.byteOffset).getUint32(at));

testWithChromium(
  "a page is captured as a visitor sees it, and reaches nothing",
  async (path, t) => {
    await using other = await bystander();
    await using own = site({
      "/look.css": typed("text/css", ".gone { display: none }"),
      "/draw.js": typed("text/javascript", "document.querySelector('h1').append(' today')"),
      "/logo.svg": typed("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"/>'),
      "/away": redirect(`${other.url}/landing`),
      "/hold": () => new Promise((resolve) => setTimeout(resolve, 700, new Response(""))),
    });
    await using browser = await launchBrowser({ path, project: "." });
    const capture = (html, options = {}) => {
      own.routes["/page"] = html;
      own.requests.length = 0;
      return capturePage(`${own.url}/page#top`, { browser, ...options });
    };
    const refusals = ({ refused }) =>
      refused.map(({ kind, url }) =>
        `${kind} ${url.replace(own.url, "").replace(other.host, "other")}`
      )
        .sort();

    await t.step("its own styles, scripts and images draw it", async () => {
      const { content, screenshot, traffic } = await capture(`<title>Café</title>
      <link rel="stylesheet" href="look.css"><h1>Order</h1><script src="draw.js"></script>
      <p class="gone">Unseen <button>Nor this</button></p> <a href="/help">It's "help"</a>
      <form><label>Email <input></label><input type="submit" value="Buy: now"></form>
      <button><img src="logo.svg" alt="Cart"></button>`);
      same(content, {
        url: `${own.url}/page#top`,
        title: "Café",
        buttons: ["Buy: now", "Cart"],
        links: [`It's "help"`],
        forms: ["Email, Buy: now"],
        text: `Order today It's "help" Email`,
      });
      same(own.requests.sort(), ["GET /draw.js", "GET /logo.svg", "GET /look.css", "GET /page"]);
      same([traffic.loaded_count, traffic.refused, sizeOf(screenshot)], [3, [], [1280, 800]]);
    });

    await t.step("all else is refused, and listed", async () => {
      const { content, traffic } = await capture(`
      <link rel="preconnect" href="${other.url}"><link rel="dns-prefetch" href="${other.url}">
      <link rel="stylesheet" href="${other.url}/a.css"><script src="${other.url}/a.js"></script>
      <script type="speculationrules">{"prefetch": [{"urls": ["${other.url}/next", "/next"]}]}</script>
      <p>Here</p><img src="${other.url}/a.png"><img src="/away"><img src="/hold">
      <iframe src="${other.url}/frame"></iframe><iframe src="/frame"></iframe>
      <script>
        fetch("/track");
        navigator.sendBeacon("${other.url}/beacon", "seen");
        new WebSocket("ws://${other.host}/socket");
        new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://${other.host}/worker")'])));
        navigator.serviceWorker.register("/worker.js");
        open("${other.url}/popup");
        const peer = new RTCPeerConnection({ iceServers: [
          { urls: "stun:${other.udp}" },
          { urls: "turn:${other.host}?transport=tcp", username: "a", credential: "b" },
        ] });
        peer.createDataChannel("");
        peer.setLocalDescription();
      </script>`);
      same(content.text, "Here");
      same(other.contacts, []);
      same(own.requests.sort(), ["GET /away", "GET /hold", "GET /page"]);
      same(refusals(traffic), [
        "fetch /track",
        "frame /frame",
        "frame http://other/frame",
        "image /away",
        "image http://other/a.png",
        "ping http://other/beacon",
        "popup http://other/popup",
        "script http://other/a.js",
        "service worker /page#top",
        "stylesheet http://other/a.css",
        "websocket ws://other/socket",
      ]);
    });

    await t.step("a page that tries to leave stays", async () => {
      for (
        const leaving of [
          `<meta http-equiv="refresh" content="0; url=${other.url}/next">`,
          `<script>location = "${other.url}/next"</script>`,
          `<form method="post" action="${other.url}/next"></form>
         <script>document.forms[0].submit()</script>`,
        ]
      ) {
        const { content, traffic } = await capture(`<p>Here</p>${leaving}`);
        same([content.text, refusals(traffic)], ["Here", ["navigation http://other/next"]]);
      }
      same(other.contacts, []);
    });

    await t.step("a page that leaves before it shows anything is an error", async () => {
      const leaving = `<head><script>location = "${other.url}/next"</script></head><p>Never</p>`;
      await rejects(capture(leaving), /shows nothing.*navigation to .*\/next/);
      await rejects(
        capture(`<p>Here</p><script>location = "about:blank"</script>`),
        /shows nothing/,
      );
    });

    await t.step("what is taken from a long page is bounded", async () => {
      const rows = Array.from({ length: 210 }, (_, i) =>
        `<p><button>Choose plan ${i}</button>
      <img src="/logo.svg?${i}">`);
      const { content, screenshot, traffic } = await capture(rows.join(""));
      same([content.text.length, content.buttons.length], [3000, 20]);
      same([own.requests.length, traffic.loaded.length, traffic.refused_count], [201, 50, 10]);
      same(sizeOf(screenshot), [1280, 2400]);
    });

    await t.step("a page that cannot be had says why", async () => {
      await rejects(capture(redirect(`${other.url}/login`)), /it redirects to http.*\/login/);
      await rejects(capture(() => new Response("", { status: 503 })), /it answered 503/);
      await rejects(capture(typed("application/pdf", "%PDF")), /not HTML.*application\/pdf/);
      await rejects(capture("x".repeat(10_000_001)), /it has at least 10,000,001 bytes/);
      same(other.contacts, []);
      await rejects(capturePage(other.url, { browser }), /it could not be reached/);
      ok(other.contacts.includes("tcp"));
    });

    await t.step("a script that never ends can be stopped", async () => {
      const stop = new AbortController();
      own.routes["/spin.js"] = () => {
        setTimeout(() => stop.abort(new Error("stopped")), 200);
        return typed("text/javascript", "for (;;);")();
      };
      await rejects(
        capture('<p>Here<script src="spin.js"></script>', { signal: stop.signal }),
        /stopped/,
      );
    });
  },
);

Deno.test("a browser that is missing, or is none, is named", async () => {
  const problemOf = (path) => launchBrowser({ path, project: "/nowhere" }).catch((e) => e.problem);
  const missing = await problemOf("chrome");
  same([missing.code, missing.message], ["no-browser", "There is no browser at /nowhere/chrome"]);
  match(missing.hint, /copilot\.browser/);
  match((await problemOf(Deno.execPath())).message, /did not start/);
});
