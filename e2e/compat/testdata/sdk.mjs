// Runs every call of Shlink's SDK. Arguments: the SDK's folder, the server, an API key, and a domain of the key's workspace.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const [folder, baseUrl, apiKey, domain] = process.argv.slice(2);
const load = (file) => import(pathToFileURL(`${folder}/dist/${file}`));
const { ShlinkApiClient } = await load('index.js');
const { FetchHttpClient } = await load('fetch.js');
const { NodeHttpClient } = await load('node.js');
const { ErrorType } = await load('api-contract.js');

const untried = new Set(Object.getOwnPropertyNames(ShlinkApiClient.prototype).filter((name) => name !== 'constructor'));
assert.ok(untried.has('createShortUrl'), 'the SDK no longer has its methods on its prototype');
const sdk = new Proxy(new ShlinkApiClient(new FetchHttpClient(), { baseUrl, apiKey }), {
  get: (client, name) => (...args) => {
    untried.delete(name);
    return client[name](...args);
  },
});

const refused = (call, status, type, more = {}) => assert.rejects(call, { status, type, ...more });
const notSupported = (call) => refused(call, 403, 'https://shlink.io/api/error/not-supported');
const codes = async (params) => (await sdk.listShortUrls(params)).data.map((l) => l.shortCode);
const firefox = 'Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0';
const visit = async (path, headers) => (await fetch(baseUrl + path, { redirect: 'manual', headers })).headers.get('location');

assert.equal((await sdk.health()).status, 'pass');
await refused(sdk.mercureInfo(), 501, ErrorType.MERCURE_NOT_CONFIGURED);
await refused(new ShlinkApiClient(new NodeHttpClient(), { baseUrl, apiKey: 'wrong' }).listTags(), 401, ErrorType.INVALID_API_KEY);

// Short URLs
const docs = await sdk.createShortUrl({
  longUrl: 'https://example.com/docs', customSlug: 'docs/v1.2', title: 'Manual', tags: ['Spring Sale', 'print'], maxVisits: 100,
  validSince: '2020-01-01T01:00:00+01:00', validUntil: '2100-01-01T00:00:00+00:00',
});
assert.deepEqual(docs, {
  shortUrl: `${baseUrl}/docs/v1.2`, shortCode: 'docs/v1.2', longUrl: 'https://example.com/docs', dateCreated: docs.dateCreated, tags: ['spring-sale', 'print'],
  meta: { validSince: '2020-01-01T00:00:00+00:00', validUntil: '2100-01-01T00:00:00+00:00', maxVisits: 100 },
  domain: null, title: 'Manual', crawlable: true, forwardQuery: true, visitsSummary: { total: 0, nonBots: 0, bots: 0 }, hasRedirectRules: false,
});
assert.deepEqual(await sdk.getShortUrl(docs), docs);
assert.deepEqual(await sdk.createShortUrl({ longUrl: docs.longUrl, findIfExists: true }), docs);
await refused(sdk.createShortUrl({ longUrl: 'https://example.com/', customSlug: docs.shortCode }), 400, ErrorType.INVALID_SLUG, { customSlug: docs.shortCode });
const branded = await sdk.createShortUrl({ longUrl: 'https://example.com/a', customSlug: 'brand', domain, tags: ['print'] });
assert.equal(branded.domain, domain);
await refused(sdk.getShortUrl({ shortCode: 'brand' }), 404, ErrorType.INVALID_SHORTCODE, { shortCode: 'brand' });

const edited = await sdk.updateShortUrl(docs, { longUrl: 'https://example.com/manual', title: null, maxVisits: null, validSince: null });
assert.deepEqual(edited, { ...docs, longUrl: 'https://example.com/manual', title: null, meta: { ...docs.meta, validSince: null, maxVisits: null } });

assert.deepEqual(await codes({ orderBy: { field: 'shortCode', dir: 'DESC' } }), ['docs/v1.2', 'brand']);
assert.deepEqual(await codes({ tags: ['print', 'spring-sale'], tagsMode: 'all', excludePastValidUntil: true }), ['docs/v1.2']);
assert.deepEqual(await codes({ domain }), ['brand']);
await refused(sdk.listShortUrls({ apiKeyName: 'ci' }), 400, ErrorType.INVALID_ARGUMENT, { invalidElements: ['apiKeyName'] });

// Redirect rules
const german = { longUrl: 'https://example.com/de', conditions: [{ type: 'language', matchKey: null, matchValue: 'de' }] };
const rules = { defaultLongUrl: edited.longUrl, redirectRules: [{ ...german, priority: 1 }] };
assert.deepEqual(await sdk.setShortUrlRedirectRules(docs, { redirectRules: [german] }), rules);
await refused(sdk.setShortUrlRedirectRules(docs, {
  redirectRules: [{ ...german, conditions: [{ type: 'query-param', matchKey: 'a', matchValue: 'b' }] }],
}), 400, ErrorType.INVALID_ARGUMENT, { invalidElements: ['redirectRules'] });
assert.deepEqual(await sdk.getShortUrlRedirectRules(docs), rules);

// Visits
assert.equal(await visit('/docs/v1.2?a=b', { 'User-Agent': firefox, 'Accept-Language': 'de', Referer: 'https://news.example/item' }), 'https://example.com/de?a=b');
assert.equal(await visit('/docs/v1.2', { 'User-Agent': 'curl/8.5.0' }), edited.longUrl);
while ((await sdk.getShortUrl(docs)).visitsSummary.total < 2) {
  await setTimeout(50);
}
const counted = { total: 2, nonBots: 1, bots: 1 }, none = { total: 0, nonBots: 0, bots: 0 };
assert.deepEqual((await sdk.getShortUrl(docs)).visitsSummary, counted);
assert.deepEqual(await sdk.getVisitsOverview(), { nonOrphanVisits: counted, orphanVisits: none });
const people = await sdk.getShortUrlVisits(docs, { excludeBots: true });
assert.equal(people.pagination.totalItems, 1);
assert.equal(people.data[0].referer, 'https://news.example/');
assert.match(people.data[0].userAgent, /Linux.*Firefox/);
assert.equal((await sdk.getTagVisits('print')).data.length, 2);
assert.equal((await sdk.getDomainVisits('DEFAULT')).data.length, 2);
assert.equal((await sdk.getDomainVisits(domain)).data.length, 0);
assert.deepEqual((await sdk.getNonOrphanVisits({ page: 2, itemsPerPage: 1 })).pagination, {
  currentPage: 2, pagesCount: 2, itemsPerPage: 1, itemsInCurrentPage: 1, totalItems: 2,
});
await notSupported(sdk.getOrphanVisits());
await notSupported(sdk.deleteOrphanVisits());
await notSupported(sdk.deleteShortUrlVisits(docs));

// Tags
assert.deepEqual((await sdk.tagsStats()).data, [
  { tag: 'print', shortUrlsCount: 2, visitsSummary: counted }, { tag: 'spring-sale', shortUrlsCount: 1, visitsSummary: counted },
]);
await refused(sdk.editTag({ oldName: 'print', newName: 'spring-sale' }), 409, ErrorType.TAG_CONFLICT);
await sdk.editTag({ oldName: 'print', newName: 'paper' });
await refused(sdk.getTagVisits('print'), 404, ErrorType.TAG_NOT_FOUND);
await sdk.deleteTags(['spring-sale', 'unknown']);
assert.deepEqual((await sdk.listTags()).data, ['paper']);

// Domains
const redirects = { baseUrlRedirect: null, regular404Redirect: null, invalidShortUrlRedirect: null };
assert.deepEqual(await sdk.listDomains(), {
  data: [
    { domain: new URL(baseUrl).host, isDefault: true, redirects: { ...redirects, baseUrlRedirect: 'https://example.com/home' } },
    { domain, isDefault: false, redirects },
  ],
  defaultRedirects: { ...redirects, baseUrlRedirect: 'https://example.com/home' },
});
await refused(sdk.getDomainVisits('other.example'), 404, ErrorType.DOMAIN_NOT_FOUND);
await notSupported(sdk.editDomainRedirects({ domain, baseUrlRedirect: 'https://example.com/' }));

await sdk.deleteShortUrl(branded);
await refused(sdk.deleteShortUrl(branded), 404, ErrorType.INVALID_SHORTCODE, { shortCode: 'brand', domain });
assert.deepEqual(await codes(), ['docs/v1.2']);

assert.deepEqual([...untried], [], 'these methods of the SDK were not tried');
