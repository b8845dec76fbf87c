// A stand-in for GitHub Enterprise on loopback, with one repository and one pull request in it.
//
//   node stand-in.js <bare repository>
//
// It prints its port, and ends with its standard input. A user's token is `token-of-<login>`. The pull
// request is number 1, from `topic` to `main`. Tests steer it through /control.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { graphqlSync } from "graphql";
import { checkAnswer, checkRequest, complete, graphqlSchema } from "./description.js";

const WRITERS = ["ana", "bo", "robot"];
const REPOSITORY = "/repos/{owner}/{repo}";
const PULL = `${REPOSITORY}/pulls/{pull_number}`;

const state = {
  /** Each request so far, as "<login> <method> <path> <status>". */
  log: [],
  /** What contradicted GitHub's description. */
  faults: [],
  /** Who resolved each thread, by the id of its first comment. */
  resolved: {},
  /** If set, every request gets this `status` and these `headers`. */
  outage: null,
  /** Whether the next review is taken, and never answered. */
  losesAnswer: false,
  /** Whether comments on lines are refused, as if GitHub's diff were another. */
  refusesLines: false,
  comments: [],
  inline: [],
  reviews: [],
  statuses: [],
};
let lastId = 3_000_000_000;
let clock = Date.parse("2026-01-01T00:00:00Z");
let updated = tick();

function tick() {
  clock += 1000;
  return new Date(clock).toISOString().replace(".000", "");
}

const git = (...words) => execFileSync("git", ["-C", process.argv[2], ...words], { encoding: "utf8" }).trim();
const user = (login) => ({ login, type: login === "robot" ? "Bot" : "User" });

function pull() {
  const sha = git("rev-parse", "topic");
  git("update-ref", "refs/pull/1/head", sha);
  const repo = { full_name: "org/project" };
  const base = { ref: "main", sha: git("rev-parse", "main"), repo };
  const head = { ref: "topic", sha, repo };
  return { id: 77, number: 1, title: "Spell ten", state: "open", head, base, updated_at: updated };
}

function add(list, schema, login, fields) {
  lastId += 1;
  updated = tick();
  const isReview = list === state.reviews;
  const times = isReview ? { submitted_at: updated } : { created_at: updated, updated_at: updated };
  list.push(complete(schema, { id: lastId, user: user(login), ...times, ...fields }));
  return list.at(-1);
}

/** Whether the diff shows the lines of a new comment, in one hunk. */
function isInDiff({ path, side, line, start_line: start = line }, commit) {
  const hunks = git("diff", `main...${commit}`, "--", path).matchAll(/^@@ -(\S+) \+(\S+) @@/gm);
  const ranges = [...hunks].map((hunk) => hunk[side === "LEFT" ? 1 : 2].split(",").map(Number));
  return !state.refusesLines && ranges.some(([first, count = 1]) => first <= start && line < first + count);
}

function addReview(login, { commit_id = pull().head.sha, event, body = "", comments = [] }) {
  const states = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED", COMMENT: "COMMENTED" };
  const fields = { commit_id, body, state: states[event] ?? "PENDING" };
  const review = add(state.reviews, "pull-request-review", login, fields);
  for (const comment of comments) {
    add(state.inline, "pull-request-review-comment", login, {
      pull_request_review_id: review.id,
      original_commit_id: commit_id,
      original_line: comment.line,
      original_start_line: comment.start_line ?? null,
      ...comment,
    });
  }
  return review;
}

function page(list, query) {
  const size = Number(query.get("per_page") ?? 30);
  const start = (Number(query.get("page") ?? 1) - 1) * size;
  return list.slice(start, start + size);
}

const find = (list, id) => list.find((item) => item.id === Number(id));
const edit = (item, body) => [200, Object.assign(item, { body }, item.updated_at && { updated_at: tick() })];
const OUTSIDE_DIFF = [422, { message: "Line could not be resolved", documentation_url: "" }];

function remove(list, id) {
  list.splice(list.indexOf(find(list, id)), 1);
  return [204];
}

/** Each takes the request, and returns a status and a body. */
const ROUTES = {
  "GET /user": ({ login }) => [200, complete("public-user", { login })],
  [`GET ${REPOSITORY}/pulls`]: ({ query }) => {
    const matches = query.get("head") === "org:topic" ? [complete("pull-request-simple", pull())] : [];
    return [200, page(matches, query)];
  },
  [`GET ${PULL}`]: () => [200, complete("pull-request", pull())],
  [`GET ${REPOSITORY}/collaborators/{username}/permission`]: ({ username }) => {
    const permission = WRITERS.includes(username) ? "write" : "read";
    return [200, complete("repository-collaborator-permission", { permission })];
  },
  [`GET ${REPOSITORY}/issues/{issue_number}/comments`]: ({ query }) => [200, page(state.comments, query)],
  [`POST ${REPOSITORY}/issues/{issue_number}/comments`]: ({ login, body }) => [
    201,
    add(state.comments, "issue-comment", login, body),
  ],
  [`PATCH ${REPOSITORY}/issues/comments/{comment_id}`]: ({ comment_id, body }) =>
    edit(find(state.comments, comment_id), body.body),
  [`DELETE ${REPOSITORY}/issues/comments/{comment_id}`]: ({ comment_id }) =>
    remove(state.comments, comment_id),
  [`GET ${PULL}/comments`]: ({ query }) => [200, page(state.inline, query)],
  [`POST ${PULL}/comments`]: ({ login, body }) => {
    if (!isInDiff(body, body.commit_id)) return OUTSIDE_DIFF;
    addReview(login, { commit_id: body.commit_id, event: "COMMENT", comments: [body] });
    return [201, state.inline.at(-1)];
  },
  [`POST ${PULL}/comments/{comment_id}/replies`]: ({ login, comment_id, body }) => {
    const {
      id,
      path,
      side,
      original_line: line,
      original_commit_id: commit_id,
    } = find(state.inline, comment_id);
    const reply = { path, side, line, in_reply_to_id: id, body: body.body };
    addReview(login, { commit_id, event: "COMMENT", comments: [reply] });
    return [201, state.inline.at(-1)];
  },
  [`PATCH ${REPOSITORY}/pulls/comments/{comment_id}`]: ({ comment_id, body }) =>
    edit(find(state.inline, comment_id), body.body),
  [`DELETE ${REPOSITORY}/pulls/comments/{comment_id}`]: ({ comment_id }) => remove(state.inline, comment_id),
  [`GET ${PULL}/reviews`]: ({ query }) => [200, page(state.reviews, query)],
  [`POST ${PULL}/reviews`]: ({ login, body }) => {
    const isShown = (comment) => isInDiff(comment, body.commit_id ?? "topic");
    return (body.comments ?? []).every(isShown) ? [200, addReview(login, body)] : OUTSIDE_DIFF;
  },
  [`PUT ${PULL}/reviews/{review_id}`]: ({ review_id, body }) =>
    edit(find(state.reviews, review_id), body.body),
  [`GET ${REPOSITORY}/commits/{ref}/status`]: ({ ref, query }) => {
    const latest = state.statuses.filter(({ sha }) => sha === ref).slice(-1);
    const statuses = latest.map(({ sha: _, ...status }) => complete("simple-commit-status", status));
    return [200, complete("combined-commit-status", { statuses: page(statuses, query) })];
  },
  [`POST ${REPOSITORY}/statuses/{sha}`]: ({ sha, body }) => {
    state.statuses.push({ sha, ...body });
    return [201, complete("status", body)];
  },
};

function answerGraphql({ query, variables }) {
  const thread = ({ id }) => ({
    isResolved: id in state.resolved,
    resolvedBy: id in state.resolved ? { login: state.resolved[id] } : null,
    comments: { nodes: [{ fullDatabaseId: String(id) }] },
  });
  // Pages of one thread make the client follow the cursor.
  const reviewThreads = ({ after }) => {
    const threads = state.inline.filter((comment) => !comment.in_reply_to_id).map(thread);
    const end = Number(after ?? 0) + 1;
    const pageInfo = { hasNextPage: end < threads.length, endCursor: String(end) };
    return { nodes: threads.slice(end - 1, end), pageInfo };
  };
  const rootValue = { repository: { pullRequest: { reviewThreads } } };
  const result = graphqlSync({ schema: graphqlSchema, source: query, variableValues: variables, rootValue });
  if (result.errors) throw result.errors[0];
  return [200, result];
}

function answer(method, url, login, body) {
  if (!login) return [401, { message: "Requires authentication" }];
  if (url.pathname === "/api/graphql") return answerGraphql(body);
  for (const [route, handle] of Object.entries(ROUTES)) {
    const pattern = route.replace(" ", " /api/v3").replace(/{(\w+)}/g, "(?<$1>[^/]+)");
    const match = `${method} ${url.pathname}`.match(`^${pattern}$`);
    if (!match) continue;
    checkRequest(route, url.searchParams, body);
    const [status, result] = handle({ ...match.groups, query: url.searchParams, login, body });
    checkAnswer(route, status, result);
    return [status, result];
  }
  throw new Error(`No route for ${method} ${url.pathname}`);
}

const server = createServer(async (request, response) => {
  const url = new URL(request.url, "http://stand-in");
  const sent = await text(request);
  const body = sent ? JSON.parse(sent) : undefined;
  if (url.pathname === "/control") return response.end(JSON.stringify(Object.assign(state, body)));

  const login = request.headers.authorization?.match(/^Bearer token-of-(.+)/)?.[1];
  let [status, result] = [state.outage?.status, { message: "Not now" }];
  try {
    if (!state.outage) [status, result] = answer(request.method, url, login, body);
  } catch (error) {
    state.faults.push(error.message);
    status = 500;
  }
  const json = result === undefined ? "" : JSON.stringify(result);
  const etag = `"${createHash("sha1").update(json).digest("hex")}"`;
  if (status === 200 && request.headers["if-none-match"] === etag) status = 304;
  state.log.push(
    `${login ?? "nobody"} ${request.method} ${url.pathname.replace(/.*project\//, "")} ${status}`,
  );

  if (state.losesAnswer && request.method === "POST" && url.pathname.endsWith("/reviews")) {
    state.losesAnswer = false;
    return request.socket.destroy();
  }
  response.writeHead(status, { etag, connection: "close", ...state.outage?.headers });
  response.end(status === 304 ? undefined : json);
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
process.stdin.on("end", () => process.exit()).resume();
