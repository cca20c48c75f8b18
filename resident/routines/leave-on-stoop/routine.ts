import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["leave-on-stoop"], world) => world.do("leave-on-stoop", input));
