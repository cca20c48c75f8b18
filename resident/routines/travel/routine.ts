import { effector } from "resident";

export default effector(async (input: { to: string }, world) => world.do("depart", input));
