import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { Queue } from 'bullmq';
import { expect, onTestFinished, test } from 'vitest';
import { redisKey } from '../../src/store/store.js';
import { useEnvironment } from '../support/environment.js';
import { deployment, waitFor } from '../support/lab/index.js';

const { lab, slack, startApiProxy, startBot, startSlack, startValkey } = useEnvironment();

async function brokenApp(gitUrl: string) {
  const repo = await lab.repo({ 'app/manifests.yaml': [deployment('web')] });
  const app = await lab.app('shop', {
    repo,
    automated: true,
    spec: { source: { repoURL: repo.url.replace(lab.state.gitUrl, gitUrl) } },
  });
  await app.healthy();
  const guilty = await app.commit([deployment('web', { tag: '1.5-missing', spec: { progressDeadlineSeconds: 3 } })]);
  await app.health('Degraded');
  return { name: app.name, guilty };
}

test('a host that hangs holds up no other, and a job that was reading Git when the bot died does not read it again', async () => {
  const held: Socket[] = [];
  let isSilent = false;
  const host = createServer((socket) => {
    if (isSilent) held.push(socket.on('error', () => undefined));
    else pipeline(socket, connect(Number(new URL(lab.state.gitUrl).port), '127.0.0.1'), socket, () => undefined);
  }).listen(0, '127.0.0.1');
  await once(host, 'listening');
  onTestFinished(() => {
    host.close();
    for (const socket of held) socket.destroy();
  });
  const hungUrl = `git://127.0.0.1:${(host.address() as AddressInfo).port}`;
  const env = {
    REPO_URLS: `${hungUrl}/*,${lab.state.gitUrl}/*`,
    REPO_CACHE_DIR: lab.scratch(),
    REDIS_URL: (await startValkey()).url,
  };
  const [bot, hung, other] = await Promise.all([startBot({ env }), brokenApp(hungUrl), brokenApp(lab.state.gitUrl)]);

  isSilent = true;
  for (let count = 0; count < 5; count += 1) await slack.member.command(`diagnose ${hung.name}`);
  await waitFor(
    'one job to wait behind four',
    async () => (await bot.metric('argo_doctor_jobs_waiting', { queue: 'git-0' })) === 1,
  );
  await slack.approver.command(`diagnose ${other.name}`);
  await slack.waitForThread({ text: [other.name, other.guilty.slice(0, 7), 'Update the manifests'] });
  expect(held.length).toBeGreaterThan(0);

  isSilent = false;
  await bot.restart('kill');
  await slack.waitForThread({ text: [hung.name, 'the bot stopped while it read this'] });
  await slack.waitForThread({ text: [hung.name, hung.guilty.slice(0, 7), 'Update the manifests'] });
});

test('the thread gets its commit although the API server throttles the first search for it', async () => {
  const [workspace, valkey, proxy, app] = await Promise.all([
    startSlack(),
    startValkey(),
    startApiProxy(),
    brokenApp(lab.state.gitUrl),
  ]);
  const env = {
    KUBECONFIG: proxy.kubeconfig,
    REDIS_URL: valkey.url,
    REPO_URLS: `${lab.state.gitUrl}/*`,
    REPO_CACHE_DIR: lab.scratch(),
  };
  await startBot({ slack: workspace, env });
  const queue = new Queue('git', { connection: { url: valkey.url }, prefix: redisKey('queue') });
  onTestFinished(() => queue.close());

  await queue.pause();
  await workspace.member.command(`diagnose ${app.name}`);
  await workspace.waitForThread({ text: [app.name, 'Looking for the commit in Git'] });
  proxy.answer(429);
  await queue.resume();
  await waitFor('the search to be put off', () => queue.getDelayedCount());
  await proxy.recover();

  const line = await workspace.waitForThread({ text: [app.name, app.guilty.slice(0, 7), 'Update the manifests'] });
  expect(line.threadText).not.toContain('throttling');
});
