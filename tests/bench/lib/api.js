// A bare client of the public API, over gRPC, grpc-web or JSON, with a method for each RPC.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import http2 from "node:http2";
import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import protobuf from "protobufjs";
import { atEnd } from "./processes.js";

const root = new protobuf.Root();
root.resolvePath = (_, file) => resolve(import.meta.dirname, "../../../proto", file);
root.loadSync("croupier/v1/admin.proto", { keepCase: true });
protobuf.parse(
  `syntax = "proto3"; package grpc.health.v1;
   service Health { rpc Check(Request) returns (Response); }
   message Request {} message Response { enum Status { UNKNOWN = 0; SERVING = 1; } Status status = 1; }`,
  root,
);
root.resolveAll();

export const messageType = (name) => root.lookupType(`croupier.v1.${name}`);
export const encode = (type, object) => type.encode(type.fromObject(object)).finish();
export const decode = (type, bytes) =>
  type.toObject(type.decode(bytes), { longs: Number, enums: String, arrays: true });

/** Of the requests' fields, only a duration is written otherwise in JSON. */
const DURATIONS = ["pace", "turn_time", "fill_after", "duration"];
const toJson = (request) =>
  JSON.stringify(request, (key, value) => (DURATIONS.includes(key) ? `${value.seconds ?? 0}s` : value));

const snakeCase = (key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const fromJson = (text) =>
  JSON.parse(text, (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).map(([key, field]) => [snakeCase(key), field]))
      : value,
  );

const HEADER_BYTES = 5;
const WEB_TRAILERS = 0x80;

function check(name, { "grpc-status": status = "0", "grpc-message": message = "" }) {
  if (status === "0") return;
  throw Object.assign(new Error(`${name}: ${decodeURIComponent(message)} (status ${status})`), { status });
}

/** The messages of a response's body. It is read only as fast as they are asked for. */
async function* messagesOf(name, type, body) {
  let buffer = Buffer.alloc(0);
  for await (const chunk of body) {
    buffer = Buffer.concat([buffer, chunk]);
    while (buffer.length >= HEADER_BYTES && buffer.length >= HEADER_BYTES + buffer.readUInt32BE(1)) {
      const payload = buffer.subarray(HEADER_BYTES, HEADER_BYTES + buffer.readUInt32BE(1));
      const isTrailers = buffer[0] === WEB_TRAILERS;
      buffer = buffer.subarray(HEADER_BYTES + payload.length);
      if (isTrailers)
        check(name, Object.fromEntries(`${payload}`.split("\r\n").map((line) => line.split(/: ?/))));
      else yield decode(type, payload);
    }
  }
}

const pathOf = ({ parent, name }) => `/${parent.fullName.slice(1)}/${name}`;

export class Api {
  /** `protocol` is "grpc", "web" or "json". With `service`, the ticket is a service key. */
  constructor(url, { protocol = "grpc", ticket, service, address, ca } = {}) {
    Object.assign(this, { url, protocol, ticket, service, address });
    if (protocol !== "grpc") this.agent = new http.Agent({ keepAlive: true, noDelay: true });
    // A broken connection also fails its calls, which is where it is reported.
    else this.session = http2.connect(url, { ca: ca && readFileSync(ca) }).on("error", () => {});
    atEnd(() => this.close());
  }

  close() {
    (this.agent ?? this.session).destroy();
  }

  async guest() {
    const { session } = await this.SignInAsGuest({ player_name: "Bench" });
    return Object.assign(this, { ticket: session.ticket, playerId: session.player.player_id });
  }

  /** Creates a table whose clocks and pauses stay out of the way, and returns its id. */
  async newTable(game, more) {
    return (await this.CreateTable({ game, pace: {}, turn_time: { seconds: 7200 }, ...more })).table.table_id;
  }

  async addBots(table_id, count, level = "BOT_LEVEL_RANDOM") {
    for (let i = 0; i < count; i++) await this.AddBot({ table_id, level });
  }

  async #grpc(path, headers, frame) {
    const body = this.session.request({ ":method": "POST", ":path": path, te: "trailers", ...headers });
    body.end(frame);
    return [(await once(body, "response"))[0], body];
  }

  async #web(path, headers, frame) {
    const request = http.request(this.url + path, { method: "POST", agent: this.agent, headers });
    const [body] = await once(request.end(frame), "response");
    return [body.headers, body];
  }

  #headers = (contentType) => ({
    "content-type": contentType,
    ...(this.ticket && { authorization: `Bearer ${this.ticket}` }),
    ...(this.address && { "x-forwarded-for": this.address }),
  });

  async #json(method, request) {
    const [, body] = await this.#web(pathOf(method), this.#headers("application/json"), toJson(request));
    const answer = await text(body);
    if (body.statusCode !== 200) throw new Error(`${method.name}: ${answer}`);
    return fromJson(answer);
  }

  async *stream(method, request) {
    const { name, resolvedRequestType, resolvedResponseType } = method;
    const message = encode(resolvedRequestType, request);
    const frame = Buffer.concat([Buffer.alloc(HEADER_BYTES), message]);
    frame.writeUInt32BE(message.length, 1);
    const headers = this.#headers(this.agent ? "application/grpc-web+proto" : "application/grpc");
    const path = pathOf(method);
    const [answer, body] = await (this.agent
      ? this.#web(path, headers, frame)
      : this.#grpc(path, headers, frame));
    check(name, answer);
    let trailers = {};
    body.on("trailers", (received) => (trailers = received));
    yield* messagesOf(name, resolvedResponseType, body);
    check(name, trailers);
  }

  async unary(method, request) {
    if (this.protocol === "json") return this.#json(method, request);
    let response;
    for await (const message of this.stream(method, request)) response = message;
    if (!response) throw new Error(`${method.name} got no answer`);
    return response;
  }
}

// Where two services have a method of one name, the kind of ticket decides.
const adminMethods = root.lookupService("AdminService").methods;
for (const service of ["AdminService", "LobbyService", "TableService", "Health"]) {
  for (const usual of root.lookupService(service).methodsArray) {
    Api.prototype[usual.name] = function (request) {
      const method = (this.service && adminMethods[usual.name]) || usual;
      return method.responseStream ? this.stream(method, request) : this.unary(method, request);
    };
  }
}

/** Reads a table's events until it has finished, and returns how many it has. */
export async function followToEnd(api, cursor, onEvent = () => {}) {
  let last;
  for await (const { game_events, error } of api.NotifyEvents({ tables: [cursor] })) {
    if (error) throw new Error(error.message);
    game_events.forEach(onEvent);
    last = game_events.at(-1) ?? last;
  }
  if (last?.event_type !== "table_finished") throw new Error(`table ${cursor.table_id} did not finish`);
  return last.event_index + 1;
}
