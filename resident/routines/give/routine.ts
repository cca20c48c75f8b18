import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["give"], world) => world.do("give", input));
