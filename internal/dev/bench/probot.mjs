// Probot with a handler that does nothing and stores nothing. Its arguments are a port and the webhook secret.
import { createServer } from "node:http";
import { createNodeMiddleware, Probot } from "probot";

const [port, secret] = process.argv.slice(2);
const probot = new Probot({ appId: 1, privateKey: process.env.PRIVATE_KEY, secret, logLevel: "error", baseUrl: process.env.API_URL });
const app = (on) => on.on(["check_run.completed", "issues.labeled"], () => {});
const handle = await createNodeMiddleware(app, { probot, webhooksPath: "/" });
createServer((request, response) => handle(request, response)).listen(Number(port), "127.0.0.1");
