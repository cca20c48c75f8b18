import { act, type Decision, type Observation } from "resident";

export default function ({ heard, letters }: Observation): Decision {
  const latest = [...letters, ...heard].at(-1);
  return act("speak", { text: latest ? `Of course, ${latest.from}, leave it to me!` : "It is all in hand. What news?" });
}
