import { type TableInfo, TableStatus } from "@croupier/client";

export function isOver({ status }: TableInfo): boolean {
  return status === TableStatus.FINISHED || status === TableStatus.ABORTED;
}
