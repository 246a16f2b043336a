// Usage: node provider.mjs PORT REDIRECT_URI
// An OpenID provider on loopback. Its development login form accepts any account name.
import Provider from "oidc-provider";

const [port, redirectUri] = process.argv.slice(2);
const client = {
  client_id: "your-client-id",
  client_secret: "your-client-secret",
  redirect_uris: [redirectUri],
  post_logout_redirect_uris: [redirectUri],
};
new Provider(`http://127.0.0.1:${port}`, { clients: [client] }).listen(Number(port), "127.0.0.1");
