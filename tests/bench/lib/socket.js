// Play on a WebSocket, with protobuf.
import { EventEmitter, once } from "node:events";
import WebSocket from "ws";
import { decode, encode, messageType } from "./api.js";
import { atEnd } from "./processes.js";

const [REQUEST, RESPONSE] = ["PlayRequest", "PlayResponse"].map(messageType);

/** Emits `table` for each table's message, and counts the bytes that it has received. */
export class Socket extends EventEmitter {
  #tags = 0;

  static async open({ url, ticket }) {
    const headers = { authorization: `Bearer ${ticket}` };
    const wire = new WebSocket(`${url.replace("http", "ws")}/play`, "croupier.v1.proto", { headers });
    const socket = Object.assign(new Socket(), { wire });
    wire.once("upgrade", (response) => (socket.tcp = response.socket));
    wire.on("message", (data) => {
      const { tables, results, error } = decode(RESPONSE, data);
      if (error) socket.emit("error", new Error(error.message));
      for (const table of tables) socket.emit("table", table);
      for (const result of results) socket.emit(`result ${result.tag}`, result);
    });
    atEnd(() => wire.terminate());
    await once(wire, "open");
    return socket;
  }

  get bytes() {
    return this.tcp.bytesRead;
  }

  /** Sends a PlayRequest, and gives its result. */
  async request(request) {
    const tag = ++this.#tags;
    this.wire.send(encode(REQUEST, { ...request, tag }));
    const [result] = await once(this, `result ${tag}`, { signal: AbortSignal.timeout(30_000) });
    if (result.error) throw new Error(`${Object.keys(request)}: ${result.error.message}`);
    return result;
  }
}
