export { type Command, CommandBuilder, type MovePort } from "./builder.ts";
export { Croupier, type CroupierOptions } from "./croupier.ts";
export { type Connection, Feed, type FeedOptions, type Follow, type Listener } from "./feed.ts";
export * from "./gen/croupier/v1/lobby_pb.ts";
export * from "./gen/croupier/v1/table_pb.ts";
export { findMatch } from "./match.ts";
export { type Reason, Refusal } from "./refusal.ts";
export { type Share, TabShare } from "./tabs.ts";
