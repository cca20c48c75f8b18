import { wait } from "resident";

export default wait;
