import { effector, type Verbs } from "resident";

export default effector(async (input: Verbs["request-access"], world) => world.do("request-access", input));
