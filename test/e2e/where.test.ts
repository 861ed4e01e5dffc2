import { expect, test } from 'vitest';
import { useEnvironment } from '../support/index.js';
import { type App, configMap } from '../support/lab/index.js';

const { lab, slack, startBot } = useEnvironment();

const flags = (checkout: string) => [configMap('flags', { checkout })];

async function where(commit: string): Promise<string> {
  const after = await slack.member.command(`where ${commit.slice(0, 7)}`);
  return (await slack.waitForEphemeral(slack.member, { after, text: 'Try the new checkout' })).plain;
}

async function deploy(app: App, revision: string): Promise<void> {
  await app.refresh();
  await app.outOfSync();
  await app.sync({ revision });
  await app.healthy();
}

async function rollBack(app: App): Promise<void> {
  const { revision, source } = (await app.get()).status?.history?.at(-2) ?? {};
  await app.sync({ revision, source, syncStrategy: { apply: {} } });
  await app.outOfSync();
}

test('`where` tells apart the apps that run a commit, wait for it, were rolled back and run its revert', async () => {
  const repo = await lab.repo({ 'app/manifests.yaml': flags('old') });
  await startBot({ env: { REPO_URLS: repo.url, REPO_CACHE_DIR: lab.scratch() } });
  const [ahead, behind, back, mended] = await Promise.all([
    lab.app('ahead', { repo }),
    lab.app('behind', { repo }),
    lab.app('back', { repo }),
    lab.app('mended', { repo }),
  ]);
  await Promise.all([ahead, behind, back, mended].map((app) => deploy(app, repo.head)));
  const commit = await repo.commit({ 'app/manifests.yaml': flags('new') }, 'Try the new checkout');
  await behind.refresh();
  await Promise.all([ahead, back, mended].map((app) => deploy(app, commit)));
  await rollBack(back);
  const revert = await mended.commit(flags('old'), 'Go back to the old checkout');
  await deploy(mended, revert);

  const answer = await where(commit);
  expect(answer).toMatch(new RegExp(`1 app runs it\\*\n.*${ahead.name}`));
  expect(answer).toMatch(new RegExp(`1 app waits for it\\*\n.*${behind.name}`));
  expect(answer).toMatch(new RegExp(`1 app was rolled back to before it\\*\n.*${back.name}`));
  expect(answer).toMatch(
    new RegExp(`1 app runs a revert of it\\*\n.*${mended.name}.*reverted by \`${revert.slice(0, 7)}`),
  );
});
