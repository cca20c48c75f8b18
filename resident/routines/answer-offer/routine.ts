import { effector, type Verbs } from "resident";

export default effector(async ({ how, ...input }: { how: "accept" | "decline" | "cancel" } & Verbs["accept"], world) =>
  world.do(how, input),
);
