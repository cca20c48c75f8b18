import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["put-down"], world) => world.do("put-down", input));
