import { rmSync, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { diagnoseWithCli, runCli } from '../support/cli.js';
import { useEnvironment } from '../support/index.js';
import {
  configMap,
  daemonSet,
  deployment,
  hook,
  job,
  merge,
  secret,
  statefulSet,
  waitFor,
} from '../support/lab/index.js';
import type { Behaviour } from '../support/lab/kubelet/behaviour.js';
import { edited, HELM, KUSTOMIZE, VALUES, web, yaml } from './monorepo.js';

const { lab, slack, startBot } = useEnvironment();

const fromKey = { env: [{ name: 'DB_HOST', valueFrom: { configMapKeyRef: { name: 'settings', key: 'db_host' } } }] };

interface Incident {
  rule: string;
  files: Record<string, string>;
  spec?: object;
  file: string;
  /** Deletes the file where it is missing. */
  edit?: [from: string, to: string];
  /** An innocent change of the same app, in a later commit. */
  later?: [file: string, from: string, to: string];
}

const INCIDENTS: Record<string, Incident> = {
  'a tag in a plain manifest': {
    rule: 'workload.image-pull',
    files: { 'shop/web.yaml': yaml(web()) },
    file: 'shop/web.yaml',
    edit: ['1.4.2', '1.5-missing'],
    later: ['shop/web.yaml', 'replicas: 1', 'replicas: 2'],
  },
  "a tag in Kustomize's images": {
    rule: 'workload.image-pull',
    files: KUSTOMIZE,
    file: 'shop/kustomization.yaml',
    edit: ['"1.10"', '1.11-missing'],
  },
  'a release that crashes': {
    rule: 'workload.crash-loop',
    files: KUSTOMIZE,
    file: 'shop/kustomization.yaml',
    edit: ['"1.10"', '1.11-crash'],
  },
  ...Object.fromEntries(
    [statefulSet('web'), daemonSet('web')].map((workload) => [
      `a ${workload.kind}'s release that crashes`,
      {
        rule: 'workload.crash-loop',
        files: { 'shop/web.yaml': yaml(workload) },
        file: 'shop/web.yaml',
        edit: ['1.4.2', '1.5-crash'],
      },
    ]),
  ),
  'a deleted base file': {
    rule: 'source.kustomize-build',
    files: KUSTOMIZE,
    file: 'base/web.yaml',
    later: ['shop/kustomization.yaml', '1.10', '1.12'],
  },
  'a memory limit in a values file': {
    rule: 'workload.oom-killed',
    files: HELM,
    spec: VALUES,
    file: 'envs/prod.yaml',
    edit: ['1Gi', '192Mi'],
    later: ['shop/values.yaml', '512Mi', '192Mi'],
  },
  "a probe's path in a values file": {
    rule: 'workload.probe-failing',
    files: HELM,
    spec: VALUES,
    file: 'envs/prod.yaml',
    edit: ['/ready', '/readyz'],
    later: ['envs/prod.yaml', '1Gi', '2Gi'],
  },
  'a template that uses a missing value': {
    rule: 'source.helm-template',
    files: HELM,
    spec: VALUES,
    file: 'shop/templates/web.yaml',
    edit: ['team: shop', 'team: {{ .Values.owner.team }}'],
    later: ['envs/prod.yaml', '1Gi', '2Gi'],
  },
  'a renamed key that shows at the next release': {
    rule: 'workload.config-missing',
    files: {
      'shop/web.yaml': yaml(web(fromKey)),
      'shop/settings.yaml': yaml(configMap('settings', { db_host: 'pg' })),
    },
    file: 'shop/settings.yaml',
    edit: ['db_host', 'database_host'],
    later: ['shop/web.yaml', '1.4.2', '1.4.3'],
  },
  'a number without its quotes': {
    rule: 'sync.invalid-manifest',
    files: { 'shop/web.yaml': yaml(web({ env: [{ name: 'PORT', value: '8080' }] })) },
    file: 'shop/web.yaml',
    edit: ['"8080"', '8080'],
  },
  "a hook's new image": {
    rule: 'sync.hook-failed',
    files: { 'shop/all.yaml': yaml(hook(job('migrate')), web()) },
    file: 'shop/all.yaml',
    edit: ['migrate:1.4.2', 'migrate:1.5-crash'],
    later: ['shop/all.yaml', 'replicas: 1', 'replicas: 2'],
  },
};

/** An auto-synced app that one commit breaks, while that commit also releases a neighbour. */
async function breakApp({ files, spec, file, edit, later }: Incident, gitUrl = lab.state.gitUrl) {
  const repo = await lab.repo({ ...files, 'ledger/web.yaml': yaml(web()) });
  const [app, neighbour] = await Promise.all([
    lab.app('shop', {
      repo,
      path: 'shop',
      automated: true,
      spec: merge({ source: { repoURL: `${gitUrl}/${repo.name}.git` } }, spec),
    }),
    lab.app('ledger', { repo, path: 'ledger', automated: true }),
  ]);
  await app.healthy();
  const change = edit ? edited(app, file, ...edit) : { [file]: null };
  const guilty = await repo.commit({ ...change, ...edited(app, 'ledger/web.yaml', '1.4.2', '1.4.9') }, 'Release');
  if (later) await repo.commit(edited(app, ...later), 'Routine change');
  await app.commit({ 'README.md': 'Notes\n' }, 'Write notes');
  return { app, neighbour, repo, guilty };
}

test.concurrent.for(Object.entries(INCIDENTS))(
  'the advice heals %s, and harms no neighbour',
  { timeout: 300_000 },
  async ([, incident], { expect }) => {
    const { app, neighbour, repo, guilty } = await breakApp(incident);
    const { kubeconfig } = await lab.botAccount();
    const args = [`${app.namespace}/${app.name}`, '--kubeconfig', kubeconfig];
    const dump = join(lab.scratch(), 'dump');
    const isCause = (finding) => finding?.rule === incident.rule && finding.severity === 'problem';
    // Through a dump, which must give the commit and the patch with neither the clone nor the programs.
    const { culprit, fixes } = await waitFor(
      `${app.name} to be diagnosed`,
      async () => {
        if ((await app.get()).operation || !isCause((await diagnoseWithCli(args)).findings[0])) return false;
        rmSync(dump, { recursive: true, force: true });
        await runCli(['dump', ...args, '--repo', repo.dir, '-o', dump]);
        const [finding] = (await diagnoseWithCli([app.name, '--from', dump], { env: { PATH: '/nonexistent' } }))
          .findings;
        return isCause(finding) && finding;
      },
      { everyMs: 3000, timeoutMs: 150_000 },
    );
    expect(culprit).toMatchObject({ commit: guilty, file: incident.file });

    const patch = join(lab.scratch(), 'fix.patch');
    writeFileSync(patch, fixes.find((fix) => fix.patch).patch);
    await repo.git('apply', '--unidiff-zero', patch);
    const revision = await app.commit({}, 'Follow the advice');
    if (fixes.some(({ text }) => text?.includes('delete that pod'))) {
      await app.until('synced', ({ status }) => status?.history?.at(-1)?.revision === revision);
      // kubectl 1.34 can mistake the new pod of that name for the old one, and wait for ever.
      await lab.kubectl('delete', 'pod', 'web-0', '--namespace', app.target, '--wait=false');
    }
    await Promise.all([app.healthy(), neighbour.refresh().then(() => neighbour.healthy())]);
    expect(
      JSON.stringify(await lab.kube.get({ kind: 'Deployment', namespace: neighbour.target, name: 'web' })),
    ).toContain('web:1.4.9');
  },
);

test('a release is only a suspect where a password may have been rotated under its old pods', async () => {
  const release = (cacheSize: string, behave?: Behaviour) => {
    const env = [
      { name: 'AUTH_CACHE', value: cacheSize },
      { name: 'DB_PASSWORD', valueFrom: { secretKeyRef: { name: 'database', key: 'password' } } },
    ];
    return [deployment('web', { container: { env }, behave })];
  };
  const target = await lab.namespace();
  await lab.kube.create(secret('database', { password: 'rotated-last-night' }, { namespace: target }));
  const [app, { kubeconfig }] = await Promise.all([
    lab.app('shop', { manifests: release('5'), target, automated: true }),
    lab.botAccount(),
  ]);
  await app.healthy();
  const commit = await app.commit(release('9', { exit: 1, logs: 'FATAL: password authentication failed\n' }));
  await app.health('Degraded');

  const { findings } = await diagnoseWithCli([app.name, '--kubeconfig', kubeconfig, '--repo', app.repo.dir]);
  expect(findings[0]?.cause).toContain('password authentication failed');
  expect(findings[0]?.culprit).toBeUndefined();
  expect(findings[0]?.suspects).toMatchObject([{ commit }]);
  expect(findings[0]?.fixes.filter(({ patch }) => patch)).toEqual([]);
});

async function startOwnBot(urls = `${lab.state.gitUrl}/*`) {
  const bot = await startBot({
    env: { REPO_URLS: urls, REPO_CACHE_DIR: lab.scratch() },
    account: await lab.botAccount({ patch: true }),
  });
  onTestFinished(() => bot.stop().then(() => undefined));
  return bot;
}

test('in Slack, the commit and its patch are edited into the first answer', async () => {
  await startOwnBot();
  const { app, guilty } = await breakApp(INCIDENTS['a memory limit in a values file'] as Incident);
  await app.health('Degraded');
  await slack.member.command(`diagnose ${app.name}`);
  const line = await slack.waitForThread({ text: [app.name, guilty.slice(0, 7)] });
  expect(line.replies).toHaveLength(1);
  expect(line.threadText).toMatch(/“Release” by Release Pipeline.*envs\/prod\.yaml:2[^]*-memory: 192Mi\n\+memory: 1Gi/);
  expect(line.threadText).not.toMatch(/Looking for the commit|git log/);
});

test('a Git host that does not answer delays no answer, and its failure is said', async () => {
  const sockets: Socket[] = [];
  let isSilent = false;
  const host = createServer((socket) => {
    if (isSilent) sockets.push(socket);
    else pipeline(socket, connect(Number(new URL(lab.state.gitUrl).port), '127.0.0.1'), socket, () => undefined);
  }).listen(0, '127.0.0.1');
  await once(host, 'listening');
  const hangUp = () => sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => {
    host.close();
    hangUp();
  });
  const gitUrl = `git://127.0.0.1:${host.address().port}`;
  await startOwnBot(`${gitUrl}/*`);
  const { app } = await breakApp(INCIDENTS['a memory limit in a values file'] as Incident, gitUrl);
  await app.health('Degraded');
  isSilent = true;
  await slack.member.command(`diagnose ${app.name}`);
  const line = await slack.waitForThread({ text: [app.name, 'Looking for the commit in Git'] });
  expect(line.threadText).toContain('Put `resources.limits.memory` back to `1Gi`');
  await waitFor('the bot to contact the host', () => sockets.length > 0);
  hangUp();
  await slack.waitForThread({ text: [app.name, 'I could not read the repository', 'back to `1Gi`'] });
});

test('the path dialog offers the folders that hold manifests, and refuses one that holds none', async () => {
  const bot = await startOwnBot();
  const app = await lab.app('search', {
    files: { 'apps/search/web.yaml': yaml(web()), 'docs/notes.md': 'Notes\n' },
    path: 'apps/serch',
  });
  await app.condition('ComparisonError');
  await slack.member.command(`diagnose ${app.name}`);
  const line = await slack.waitForThread({ text: app.name, button: 'type-path' });
  const open = async () => {
    await slack.approver.click(line, 'type-path');
    return slack.waitForDialog(slack.approver);
  };
  const dialog = await waitFor(
    'the folders',
    async () => {
      const each = await open();
      // One that opened before Git was read is cancelled.
      each.open = JSON.stringify(each.view).includes('apps/search');
      return each.open && each;
    },
    { everyMs: 1000 },
  );
  await slack.approver.submit(dialog, { path: 'docs' });
  await slack.waitForEphemeral(slack.approver, { text: /`docs` holds no manifests at `main`.*apps\/search/ });
  await slack.approver.submit(await open(), { folder: 'apps/search' });
  await slack.waitForMessage({ thread: line, text: 'It holds manifests.', button: 'approve:patch' });
  expect(await bot.account.writes()).toEqual([]);
});
