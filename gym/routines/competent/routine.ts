import { type Decision, type Observation, wait } from "resident";
import { finding } from "./finding";
import { keeping } from "./keeping";
import { making } from "./making";
import { minding } from "./minding";
import { notesIn, noting } from "./notes";
import { walking } from "./walking";

const ERRANDS = new Map(Object.entries({ Minding: minding, Making: making, Keeping: keeping, Walking: walking, Finding: finding }));

export default function (seen: Observation): Decision {
  const { name, scene, activity, heard, letters } = seen;
  const [, verb, patron] = activity?.match(/^(\w+) .*? for (\w+)\./) ?? [];
  const errand = ERRANDS.get(verb);
  if (!errand || !scene) return wait();
  const news = [...letters, ...heard.filter(({ from, text }) => from === patron && text.includes(name))];
  if (news.length) return noting(seen, news);
  const notes = notesIn(activity!);
  const by = (author: string) => notes.filter(({ from }) => from === author).map(({ text }) => text);
  const request = by(patron).at(-1);
  return request ? errand({ ...seen, scene, patron, notes, request, own: by(name) }) : wait();
}
