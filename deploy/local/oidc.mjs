// An OpenID provider for tests. The protocol is oidc-provider's; this adds one client and a login page.
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const [library, issuer, clientID, clientSecret] = process.argv.slice(2);
const { Provider } = await import(pathToFileURL(library));
const people = new Map();

const provider = new Provider(issuer, {
  // A native client may use any port on loopback.
  clients: [{
    client_id: clientID, client_secret: clientSecret, application_type: "native", id_token_signed_response_alg: "ES256",
    redirect_uris: ["https://short.example/app/sso/callback", "http://127.0.0.1/app/sso/callback"],
  }],
  jwks: { keys: [generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  claims: { email: ["email", "email_verified"], groups: ["groups"] },
  conformIdTokenClaims: false,
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: (use) => (use === "id_token" && people.get(sub).userinfo_only ? { sub } : people.get(sub)),
  }),
});

const loginPage = `<!doctype html><html lang="en"><title>Provider</title><link rel="icon" href="data:,">
<form method="post" id="provider"><label>Claims as JSON, or nothing to refuse <input name="claims"></label><button>Log in</button></form>`;

async function interact(request, response) {
  await provider.interactionDetails(request, response);
  if (request.method !== "POST") {
    return response.setHeader("Content-Type", "text/html").end(loginPage);
  }
  const typed = new URLSearchParams(await text(request)).get("claims");
  if (!typed) {
    return provider.interactionFinished(request, response, { error: "access_denied", error_description: "The user said no" });
  }
  const person = JSON.parse(typed);
  people.set(person.sub, person);
  const grant = new provider.Grant({ accountId: person.sub, clientId: clientID });
  grant.addOIDCScope("openid email groups");
  return provider.interactionFinished(request, response, { login: { accountId: person.sub }, consent: { grantId: await grant.save() } });
}

const serve = provider.callback();
createServer((request, response) => {
  if (!request.url.startsWith("/interaction/")) {
    return serve(request, response);
  }
  interact(request, response).catch((error) => response.writeHead(400).end(String(error)));
}).listen(new URL(issuer).port, "127.0.0.1");
