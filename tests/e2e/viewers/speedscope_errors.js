// Prints the ways in which a file breaks speedscope's own schema, as a JSON array.
import fs from "node:fs";
import Ajv from "ajv";

const read = (path) => JSON.parse(fs.readFileSync(path, "utf8"));
const schema = read(
  new URL("node_modules/speedscope/dist/release/file-format-schema.json", import.meta.url),
);
const validate = new Ajv({ strict: false }).compile(schema);
validate(read(process.argv[2]));
console.log(JSON.stringify(validate.errors ?? []));
