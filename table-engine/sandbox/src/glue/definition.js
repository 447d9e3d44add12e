// Checks the object that a module exports, and describes it to Rust. Bundling checks no types, so this does.

/** For each kind of object, the types of its members. Those with `!` are required. */
const MEMBERS = {
  game: `name:string! slots:number|object! stages:object! start:function! view:function! score:function!
    options:object check:function equalSlots:boolean ratedAfter:number version:number upgrade:function
    isOut:function moveBound:number|function payouts:function sample:function worth:function search:object
    team:function secretTeam:function undo:boolean onTimeout:string drawsOnTimeout:function setup:object
    scripts:object kit:object`,
  stage: `next:object! awaits:function! moves:object sideMoves:object enter:function proceed:function
    invites:function defaultMove:function seconds:number`,
  move: "apply:function! build:function when:function seal:function rate:function evaluate:function",
  setup: "standard:function! check:function! schema:object",
  scripts: "notice:object watch:object remark:object define:object whenRefusedAgain:object tutorial:object",
  kit: "options:object playouts:number setups:object vary:function showsSetups:boolean allowCycles:boolean",
};

export default function define({ misuse, endLoading }, game) {
  endLoading();

  function checkMembers(object, kind, name) {
    if (typeof object !== "object" || !object) misuse(`${name} must be an object`);
    const members = new Map(MEMBERS[kind].split(/\s+/).map((member) => member.split(":")));
    for (const key of Object.keys(object)) if (!members.has(key)) misuse(`${name} can have no \`${key}\``);
    for (const [key, rule] of members) {
      const types = rule.replace("!", "").split("|");
      const isFine = object[key] === undefined ? !rule.endsWith("!") : types.includes(typeof object[key]);
      if (!isFine) misuse(`${name} needs \`${key}\` to be of type ${types.join(" or ")}`);
    }
  }

  checkMembers(game, "game", "the module's default export");
  for (const part of ["setup", "scripts", "kit"])
    if (game[part]) checkMembers(game[part], part, `\`${part}\``);
  for (const [id, stage] of Object.entries(game.stages)) {
    checkMembers(stage, "stage", `the stage ${id}`);
    for (const [verb, move] of Object.entries({ ...stage.moves, ...stage.sideMoves })) {
      checkMembers(move, "move", `the move ${verb}`);
    }
  }
  const schemas = new Map(Object.entries(game.options ?? {}).map(([name, it]) => [name, schemaOf(it)]));

  for (const [name, schema] of schemas) {
    const hasRange = schema.type !== "integer" || schema.minimum <= schema.maximum;
    if (!hasRange)
      misuse(`the option ${name} needs \`min\` and \`max\`, \`choices\`, \`maxLength\` or a boolean default`);
  }

  /** The options with their defaults; or the name of one that is refused, and why. */
  function readOptions(given, slots) {
    const unknown = Object.keys(given).find((name) => !schemas.has(name));
    if (unknown !== undefined) return [unknown, `${game.name} has no such option`];
    const options = {};
    for (const [name, schema] of schemas) {
      options[name] = (Object.hasOwn(given, name) ? given[name] : null) ?? schema.default ?? null;
      const problem = options[name] !== null && problemWith(options[name], schema);
      if (problem) return [name, problem];
    }
    return game.check?.(options, slots) || options;
  }

  function describe() {
    const hooksOf = (object) => Object.keys(object ?? {}).filter((key) => typeof object[key] === "function");
    const [min, max = min] = [game.slots].flat();
    const sizes = Array.from({ length: Math.min(max, 64) - min + 1 }, (_, index) => min + index);
    const teamsAt = (slots) => Array.from({ length: slots }, (_, slot) => game.team(slot, slots));
    return JSON.stringify({
      ...game,
      slots: [min, max],
      hooks: hooksOf(game),
      teams: game.team && sizes.map(teamsAt),
      options: { type: "object", properties: Object.fromEntries(schemas) },
      setup: game.setup && (game.setup.schema ?? {}),
      scripts: game.scripts && { ...game.scripts, notice: hooksOf(game.scripts.notice) },
      kit: { ...game.kit, varies: Boolean(game.kit?.vary) },
      stages: Object.entries(game.stages).map(([id, stage]) => ({
        id,
        next: stage.next,
        seconds: stage.seconds,
        verbs: Object.keys(stage.moves ?? {}),
        sideVerbs: Object.keys(stage.sideMoves ?? {}),
        hooks: [stage, ...Object.values(stage.moves ?? {})].flatMap(hooksOf),
      })),
    });
  }
  return { readOptions, describe };
}

/** An option's JSON Schema, from which the page makes its form. */
function schemaOf({ min, max, choices, maxLength, description, default: usual }) {
  const common = { description, default: usual };
  if (choices) return { ...common, enum: choices };
  if (maxLength !== undefined) return { ...common, type: "string", maxLength };
  if (typeof usual === "boolean") return { ...common, type: "boolean" };
  return { ...common, type: "integer", minimum: min, maximum: max };
}

function problemWith(value, { type, enum: choices, minimum, maximum, maxLength }) {
  if (choices) return !choices.includes(value) && `must be one of ${choices.join(", ")}`;
  if (type === "boolean") return typeof value !== "boolean" && "must be true or false";
  if (type === "string") {
    const fits = typeof value === "string" && [...value].length <= maxLength;
    return !fits && `must be a text of at most ${maxLength} characters`;
  }
  const fits = Number.isInteger(value) && value >= minimum && value <= maximum;
  return !fits && `must be a whole number from ${minimum} to ${maximum}`;
}
