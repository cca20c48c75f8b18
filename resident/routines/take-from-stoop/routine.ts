import { effector, type Verbs } from "resident";

export default effector(async ({ how, ...input }: { how: "take" | "withdraw" } & Verbs["take"], world) =>
  world.do(how, input),
);
