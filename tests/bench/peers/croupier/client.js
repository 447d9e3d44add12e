// Croupier's JSON API, for the peers' load: whole games of Hearts, one after another.
import { once } from "node:events";
import WebSocket from "ws";

async function call(port, method, request, ticket) {
  const headers = {
    "content-type": "application/json",
    ...(ticket && { authorization: `Bearer ${ticket}` }),
  };
  const url = `http://127.0.0.1:${port}/croupier.v1.LobbyService/${method}`;
  const answer = await fetch(url, { method: "POST", headers, body: JSON.stringify(request) });
  if (!answer.ok) throw new Error(`${method}: ${await answer.text()}`);
  return answer.json();
}

async function connect(player, port, onEnd) {
  const { ticket } = (await call(port, "SignInAsGuest", { playerName: "Bench" })).session;
  const socket = new WebSocket(`ws://127.0.0.1:${port}/play`, {
    headers: { authorization: `Bearer ${ticket}` },
  });
  const send = (request) => socket.send(JSON.stringify(request));
  let [moves, answered] = [0, ""];

  function decide(tableId, { decisionId, prompt: { move, question } }) {
    const { options, count } = question;
    const answer = (...keys) => send({ turn: { tableId, decisionId, move: [...move, ...keys] } });
    if (move[0] !== "play") return answer(...options.slice(0, count));
    player.takeTurn(() => answer(options[Math.floor(Math.random() * options.length)]));
  }

  socket.on("close", () => player.fail("connection dropped"));
  socket.on("message", (data) => {
    const { tables = [], results = [], error } = JSON.parse(data);
    for (const result of [{ error }, ...results]) if (result.error) player.fail(result.error.message);
    for (const { tableId, gameEvents = [], gameDecision, ended } of tables) {
      for (const { eventType } of gameEvents) if (eventType === "card_played") player.seeMove(++moves);
      if (gameDecision?.prompt && answered !== tableId + gameDecision.decisionId) {
        answered = tableId + gameDecision.decisionId;
        decide(tableId, gameDecision);
      }
      if (ended) onEnd();
    }
  });
  await once(socket, "open");
  return { ticket, send };
}

export async function joinTable(players, { port }) {
  let ends = 0;
  const onEnd = () => ++ends % players.length === 0 && newGame();
  const seats = await Promise.all(players.map((player) => connect(player, port, onEnd)));

  async function newGame() {
    const request = { game: "hearts", pace: "0s", turnTime: "7200s" };
    const { tableId } = (await call(port, "CreateTable", request, seats[0].ticket)).table;
    for (const { ticket } of seats) await call(port, "JoinTable", { tableId }, ticket);
    for (const { send } of seats) send({ follow: { tableId } });
  }
  await newGame();
}
