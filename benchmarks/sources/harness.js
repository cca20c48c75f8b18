// The least that a peer needs to run a case. It answers at once, which is cheaper than rounds.
var report;
function start(main, [input, calls]) {
  let answered = 0;
  const call = async (name, sent) => {
    const due = calls[answered++];
    if (due.name !== name || JSON.stringify(due.input) !== JSON.stringify(sent)) throw new Error("mismatch");
    return due.result;
  };
  Promise.resolve(main(input, { call })).then((output) => (report = JSON.stringify([output, answered])));
}
