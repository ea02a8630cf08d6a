// The official MCP client, steered by JSON lines. Arguments: the kioku binary, and the protocol's era.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

/** @typedef {{ id: number, method: string, params: { name: string, arguments: Record<string, unknown>, id: number } }} Order */

/** @type {(event: object) => void} */
const emit = (event) => console.log(JSON.stringify(event));

const [command = "kioku", era] = process.argv.slice(2);
const mode = era === "legacy" ? era : { pin: "2026-07-28" };
const client = new Client({ name: "Visitor", version: "1" }, { versionNegotiation: { mode } });
const env = /** @type {Record<string, string>} */ (process.env);
await client.connect(new StdioClientTransport({ command, args: ["mcp"], env }));

/** @type {Map<number, AbortController>} */
const calls = new Map();

/** @type {(order: Order) => Promise<unknown>} */
const obey = async ({ id, method, params }) => {
  if (method === "list") return client.listTools();
  if (method === "cancel") return calls.get(params.id)?.abort();
  if (method === "close") return client.close();
  const cancel = new AbortController();
  calls.set(id, cancel);
  return client.callTool(params, { signal: cancel.signal, timeout: 600_000, onprogress: emit });
};

for await (const line of createInterface({ input: process.stdin })) {
  /** @type {Order} */
  const order = JSON.parse(line);
  obey(order).then(
    (result) => emit({ id: order.id, result }),
    (error) => emit({ id: order.id, error: { message: String(error) } }),
  );
}
await client.close();
