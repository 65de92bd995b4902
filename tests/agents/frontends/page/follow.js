// Runs in the page. Feeds a game's events to the page's own code, and at each stop reports the
// table that it worked out and every move that its questions can reach.
async (given) => {
  const { setting, events, stops } = JSON.parse(given);
  const { Story } = await import("/page/story.js");
  const { line } = await import("/page/lines.js");
  const { firstPage, nextPage } = await import("/page/questions.js");
  const { switchLanguage } = await import("/page/words.js");
  const { learnLines } = await import("/page/talk.js");
  learnLines(await (await fetch("/v1/page/lines")).json());
  const story = new Story({ ...setting, live: true });
  const reached = ({ options }) =>
    options.flatMap((option) => {
      const page = nextPage(option);
      return page ? reached(page) : [option.moves[0]];
    });
  const waiting = Object.entries(events);
  const addUpTo = (place) => {
    while (waiting.length && waiting[0][0] < place) story.add(waiting.shift()[1]);
  };
  const reports = stops.map(({ place, view }) => {
    addUpTo(place);
    story.expect(view.question);
    switchLanguage();
    const moves = view.legal_moves.length > 1 ? reached(firstPage(story, view)) : view.legal_moves;
    return { table: structuredClone(story.table), moves };
  });
  addUpTo(Infinity);
  const lines = [0, 1].flatMap(() => {
    switchLanguage();
    return story.steps.map((step) => line(story, step).textContent);
  });
  return JSON.stringify({ reports, lines });
}
