// The official ACP client, steered by JSON lines. Its argument is the kioku binary.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";
import { client, ndJsonStream } from "@agentclientprotocol/sdk";

/** @typedef {import("@agentclientprotocol/sdk").RequestPermissionResponse} Permission */
/** @typedef {{ id: number, method: string, params: Permission }} Order */

/** @type {(event: object) => void} */
const emit = (event) => console.log(JSON.stringify(event));

const kioku = spawn(process.argv[2] ?? "kioku", ["acp"], { stdio: ["pipe", "pipe", "inherit"] });
kioku.on("exit", (status) => emit({ exit: status }));
const output = /** @type {ReadableStream<Uint8Array>} */ (Readable.toWeb(kioku.stdout));

/** @type {((answer: Permission) => void) | undefined} */
let answer;

const editor = client({ name: "editor" })
  .onNotification("session/update", ({ params }) => emit(params))
  .onRequest("session/request_permission", ({ params }) => {
    emit({ permission: params });
    return new Promise((resolve) => {
      answer = resolve;
    });
  });

const connected = editor.connectWith(ndJsonStream(Writable.toWeb(kioku.stdin), output), async (agent) => {
  /** @type {(order: Order) => Promise<unknown>} */
  const obey = async ({ method, params }) => {
    if (method === "answer") return answer?.(params);
    if (method === "close") return void kioku.stdin.end();
    return method === "session/cancel" ? agent.notify(method, params) : agent.request(method, params);
  };
  for await (const line of createInterface({ input: process.stdin })) {
    /** @type {Order} */
    const order = JSON.parse(line);
    obey(order).then(
      (result) => emit({ id: order.id, result }),
      (error) => emit({ id: order.id, error: { code: error.code, message: error.message } }),
    );
  }
});
await connected.catch((error) => emit({ closed: String(error) }));
kioku.stdin.end();
