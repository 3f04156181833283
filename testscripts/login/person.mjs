// Person is what an MCP client needs for OAuth: somewhere to keep things, and a browser with someone at it.

const callback = 'http://127.0.0.1/callback'; // never fetched

export class Person {
  redirectUrl = callback;
  clientMetadata = { redirect_uris: [callback], token_endpoint_auth_method: 'none' };
  #kept = {};
  #cookies = new Map();

  constructor(name) { this.name = name; }

  clientInformation() { return this.#kept.client; }
  saveClientInformation(client) { this.#kept.client = client; }
  tokens() { return this.#kept.tokens; }
  saveTokens(tokens) { this.#kept.tokens = tokens; }
  codeVerifier() { return this.#kept.verifier; }
  saveCodeVerifier(verifier) { this.#kept.verifier = verifier; }
  discoveryState() { return this.#kept.discovery; }
  saveDiscoveryState(discovery) { this.#kept.discovery = discovery; }

  // Fills in each of the provider's forms, and keeps the query that it sends back as answer.
  async redirectToAuthorization(start) {
    let url = new URL(start);
    while (!url.href.startsWith(callback)) {
      let response = await this.#fetch(url);
      if (!response.headers.has('location')) {
        const page = await response.text();
        const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
        if (!prompt) throw new Error(`${url} has no form: ${page}`);
        response = await this.#fetch(url, new URLSearchParams({ prompt, login: this.name, password: 'any' }));
      }
      url = new URL(response.headers.get('location'), url);
    }
    if (url.searchParams.has('error')) throw new Error(`the provider refused: ${url.search}`);
    this.answer = url.searchParams;
  }

  async #fetch(url, body) {
    const headers = { cookie: [...this.#cookies.values()].join('; ') };
    const response = await fetch(url, { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' });
    for (const cookie of response.headers.getSetCookie()) {
      this.#cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    }
    return response;
  }
}
