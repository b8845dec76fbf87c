// Checks requests and answers against GitHub's own descriptions of its REST and GraphQL APIs.

import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { buildClientSchema } from "graphql";

/** @param {string} path */
const readPackageFile = (path) =>
  JSON.parse(readFileSync(new URL(`../node_modules/@octokit/${path}`, import.meta.url), "utf8"));

const description = readPackageFile("openapi/generated/api.github.com.json");
const graphqlJson = readPackageFile("graphql-schema/schema.json");
export const graphqlSchema = buildClientSchema(graphqlJson.data ?? graphqlJson, { assumeValid: true });

const ajv = new Ajv({ strict: false, logger: false, validateSchema: false, inlineRefs: false });
addFormats(ajv);

/** Follows a reference within the description. */
function resolve(node) {
  if (!node?.$ref) return node;
  const keys = node.$ref.split("/").slice(1);
  return resolve(keys.reduce((parent, key) => parent[key], description));
}

/** A schema without references, and with OpenAPI's `nullable` as JSON Schema has it. */
function plain(node) {
  if (Array.isArray(node)) return node.map(plain);
  if (node === null || typeof node !== "object") return node;
  const { nullable, example: _, ...rest } = resolve(node);
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, plain(value)]));
  return nullable === true ? { anyOf: [{ type: "null" }, schema] } : schema;
}

const validators = new Map();

function check(what, schema, value) {
  if (!validators.has(schema)) validators.set(schema, ajv.compile(plain(schema)));
  const validate = validators.get(schema);
  if (!validate(value)) throw new Error(`${what}: ${ajv.errorsText(validate.errors)}`);
}

/**
 * Throws unless the description has this operation, and allows these parameters and this body.
 * @param {string} route A method and a path, as the description spells it.
 * @param {URLSearchParams} query
 * @param {object | undefined} body
 */
export function checkRequest(route, query, body) {
  const { parameters = [], requestBody } = operation(route);
  for (const [name, value] of query) {
    const parameter = parameters.map(resolve).find((it) => it.in === "query" && it.name === name);
    if (!parameter) throw new Error(`${route} has no parameter ${name}`);
    check(`${route}?${name}`, parameter.schema, parameter.schema.type === "integer" ? Number(value) : value);
  }
  if (!requestBody && !body) return;
  const { schema } = requestBody.content["application/json"];
  check(`The body of ${route}`, schema, body);
  const unknown = Object.keys(body).find((key) => !(key in resolve(schema).properties));
  if (unknown) throw new Error(`${route} takes no ${unknown}`);
}

/** Throws unless the operation can give this answer. */
export function checkAnswer(route, status, body) {
  const response = resolve(operation(route).responses[status]);
  if (!response) throw new Error(`${route} never answers ${status}`);
  const schema = response.content?.["application/json"].schema;
  if (schema) check(`The answer of ${route}`, schema, body);
}

function operation(route) {
  const [method, path] = route.split(" ");
  return description.paths[path][method.toLowerCase()];
}

/** `fields`, filled up with all else that the schema of this name requires. */
export function complete(name, fields) {
  return filled(description.components.schemas[name], fields);
}

function filled(node, given) {
  const schema = resolve(node);
  if (given !== undefined && (given === null || typeof given !== "object" || Array.isArray(given)))
    return given;
  if (given === undefined && schema.nullable) return null;
  if (schema.enum) return schema.enum[0];
  if (schema.properties) {
    const keys = new Set([...(schema.required ?? []), ...Object.keys(given ?? {})]);
    const entry = (key) => {
      if (!schema.properties[key]) throw new Error(`${schema.title} has no ${key}`);
      return [key, filled(schema.properties[key], given?.[key])];
    };
    return Object.fromEntries([...keys].map(entry));
  }
  const text = { "date-time": "2026-01-01T00:00:00Z", email: "someone@example.com" }[schema.format];
  return { integer: 1, boolean: false, array: [], object: {} }[schema.type] ?? text ?? "https://example.com/";
}
