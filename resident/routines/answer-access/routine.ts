import { effector, type Verbs } from "resident";

export default effector(async ({ how, ...input }: { how: "admit" | "deny" | "revoke" } & Verbs["admit"], world) =>
  world.do(how, input),
);
