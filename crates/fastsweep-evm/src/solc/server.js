// Answers each line "<tag> <standard JSON>" with a line of the same form. Its argument is the folder of solc's package.

// solc looks a function up in its table for nearly every call that it makes, which takes Node.js a fifth of its time.
const { get, set } = WebAssembly.Table.prototype;
const functions = [];
WebAssembly.Table.prototype.get = function (index) {
  return (functions[index] ??= get.call(this, index));
};
WebAssembly.Table.prototype.set = function (index, value) {
  set.call(this, index, value);
  functions[index] = value;
};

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
