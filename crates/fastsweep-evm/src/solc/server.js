// Answers each line "<tag> <standard JSON>" with a line of the same form. Its argument is the folder of solc's package.
const solc = require(process.argv[1]);
const answer = (tag, text) => process.stdout.write(`\n${tag} ${text}\n`);
answer("version", solc.version());

// Only LF ends a request. Node's readline also splits at U+2028, which a source may hold.
let unfinished = "";
process.stdin.setEncoding("utf8").on("data", (chunk) => {
  const requests = (unfinished + chunk).split("\n");
  unfinished = requests.pop();
  for (const request of requests) {
    const space = request.indexOf(" ");
    answer(request.slice(0, space), solc.compile(request.slice(space + 1)));
  }
});
