import { join } from 'node:path';
import { describe, test } from 'vitest';
import { runCli } from '../../support/cli.js';
import { useEnvironment } from '../../support/index.js';
import {
  type App,
  type BotAccount,
  configMap,
  deployment,
  hook,
  job,
  type Repo,
  waitFor,
  writeKubeconfig,
} from '../../support/lab/index.js';
import type { Message, SlackStandIn } from '../../support/slack/index.js';
import { edited, yaml } from '../monorepo.js';
import { startHoldingProxy } from './holding-proxy.js';
import { OnCall, writesTo } from './on-call.js';
import { ALLOWING, AUTOMATED, childApp, generatedApp } from './owned-apps.js';

const { lab, startBot, startSlack, startValkey } = useEnvironment();

const FILE = 'app/web.yaml';
const WEB = deployment('web', { spec: { progressDeadlineSeconds: 600 } });
const FILES = { [FILE]: yaml(WEB) };
const SLOW = { timeout: 120_000 };

const isOld = () => lab.state.argoVersion.startsWith('2.');

const OWNERS: Record<string, (repo: Repo) => Promise<App>> = {
  nobody: (repo) => lab.app('shop', { repo, automated: AUTOMATED }),
  'a self-healing parent': (repo) => childApp(lab, repo, isOld() ? ALLOWING.oldParent : {}),
  'an ApplicationSet that allows it': (repo) =>
    generatedApp(lab, repo, { ...ALLOWING.set, ...(isOld() && ALLOWING.oldSet) }),
};

const breakImage = (app: App) => app.commit(edited(app, FILE, '1.4.2', '1.5-missing'), 'Release 1.5');
const said = (slack: SlackStandIn, thread: Message, text: string | RegExp) =>
  slack.waitForMessage({ thread, text }, SLOW);

async function imageIn({ target }: App): Promise<string> {
  const { spec } = await lab.kube.get({ kind: 'Deployment', namespace: target, name: 'web' });
  return spec.template.spec.containers[0].image;
}

/** Twenty clicks by ten approvers, on the thread's first such button. */
async function mob(slack: SlackStandIn, people, thread: Message, button: string): Promise<Message> {
  const message = await slack.waitForMessage({ thread, button }, SLOW);
  const clicked = message.button(button);
  await Promise.all([...people, ...people].map((person) => person.click(message, clicked)));
  return message;
}

async function workspace() {
  const [slack, account] = await Promise.all([startSlack({ rateLimits: false }), lab.botAccount({ patch: true })]);
  const people = Array.from({ length: 10 }, (_, index) => slack.addPerson(`on-call-${index}`));
  return { slack, account, people, env: { APPROVERS: people.map(({ id }) => id).join() } };
}

async function diagnosisOf(app: App, account: BotAccount) {
  const { stdout } = await runCli(['diagnose', app.name, '--json'], { env: { KUBECONFIG: account.kubeconfig } });
  return JSON.parse(stdout);
}

function fixOnceBroken(app: App, account: BotAccount, id: RegExp) {
  const find = async () => (await diagnosisOf(app, account)).findings[0]?.fixes.find((fix) => id.test(fix.id ?? ''));
  const explain = async () => JSON.stringify([(await diagnosisOf(app, account)).findings, (await app.get()).status]);
  return waitFor(`a fix for ${app.name}`, find, { everyMs: 2000, explain });
}

describe.concurrent('a release that breaks an auto-synced app', { timeout: 300_000 }, () => {
  test.for(Object.entries(OWNERS))(
    'owned by %s is paused, reverted and resumed, with one write for each step',
    async ([, create], { expect, onTestFinished }) => {
      const [repo, { slack, account, people, env }, proxy, valkey] = await Promise.all([
        lab.giteaRepo(FILES),
        workspace(),
        startHoldingProxy(lab.state.cluster),
        startValkey(),
      ]);
      onTestFinished(proxy.close);
      const app = await create(repo);
      const { spec } = await app.healthy();
      const login = { cluster: { ...lab.state.cluster, server: proxy.url }, token: account.token };
      const KUBECONFIG = writeKubeconfig(join(lab.scratch(), 'kubeconfig'), [login]);
      const git = { ...repo.botEnv(), REPO_CACHE_DIR: lab.scratch() };
      const bot = await startBot({ slack, account, env: { ...env, ...git, KUBECONFIG, REDIS_URL: valkey.url } });
      lab.expectWrite(app);
      await breakImage(app);
      await fixOnceBroken(app, account, /^pause-rollback/);
      await bot.alert(app.name);

      const thread = await slack.waitForThread({ text: app.name, button: 'approve:pull-request' }, SLOW);
      expect(thread.replies[0]?.buttons.slice(0, 2).map(({ actionId }) => actionId)).toEqual([
        'approve:pause-rollback',
        'approve:pull-request',
      ]);
      const held = proxy.hold(app.name, 'after');
      await mob(slack, people, thread, 'approve:pause-rollback');
      await held;
      await bot.restart('kill');
      await said(slack, thread, 'The app works, and auto-sync is paused. Git still holds the change');
      await slack.waitFor('the message to say so', () => /^🟠.*working, with auto-sync paused by @/.test(thread.plain));
      expect([await imageIn(app), await writesTo(account, app)]).toEqual([expect.stringMatching(/1\.4\.2$/), 1]);
      const paused = await diagnosisOf(app, account);
      expect(paused.findings.map(({ rule }) => rule)).toEqual(['sync.rolled-back', 'sync.paused']);
      expect(paused.findings.flatMap(({ fixes }) => fixes).filter(({ tier }) => tier === 'approve')).toEqual([]);

      await mob(slack, people, thread, 'approve:pull-request');
      await said(slack, thread, 'Pull request #1 is open');
      await repo.merge(1, 'squash');
      await repo.commit({ 'app/flags.yaml': configMap('flags') }, 'Add the flags');
      await app.refresh();
      const offer = await slack.waitForMessage({ thread, button: 'approve:resume' }, SLOW);
      expect(offer.plain).toMatch(
        /with `prune` and `selfHeal`\. That deploys .* ConfigMap `flags`\. It prunes nothing/,
      );
      expect([thread.plain.startsWith('🟠'), await writesTo(account, app)]).toEqual([true, 1]);

      await mob(slack, people, thread, 'approve:resume');
      await slack.waitFor('the incident to end', () => /^✅.*resolved/.test(thread.plain), SLOW);
      await said(slack, thread, /Resume auto-sync\n.*Done\./);
      const after = await app.healthy();
      expect(after.spec).toEqual(spec);
      expect(after.metadata.annotations ?? {}).not.toHaveProperty(['argo-doctor/paused-automated']);
      expect([await writesTo(account, app), (await repo.pullRequests()).length]).toEqual([2, 1]);
      expect(thread.threadText).not.toContain('Auto-sync is on again');
    },
  );

  test('gets no pause where its owner would take that back, and `check` counts those', async ({ expect }) => {
    const [repo, account] = await Promise.all([lab.repo(FILES), lab.botAccount({ patch: true })]);
    const apps = await Promise.all([
      childApp(lab, repo, {}, isOld() ? {} : { syncPolicy: { automated: { enabled: true } } }),
      childApp(lab, repo),
      generatedApp(lab, repo),
    ]);
    await Promise.all([...apps, apps[1].parent].map((app) => app.healthy()));
    // Only now, as a parent that replaces its child also erases the child's history.
    await apps[1].parent.patch({ spec: { syncPolicy: { syncOptions: ['Replace=true'] } } });
    await breakImage(apps[0]);
    await Promise.all(apps.map((app) => app.refresh()));
    const fixes = await Promise.all(apps.map((app) => fixOnceBroken(app, account, /^pause-rollback/)));
    expect(fixes).toMatchObject([
      {
        tier: 'manual',
        withheld: expect.stringContaining('sets `automated'),
        snippet: expect.stringContaining('ignoreDifferences'),
      },
      { tier: 'manual', withheld: expect.stringContaining('Replace=true') },
      {
        tier: 'manual',
        withheld: expect.stringContaining('ApplicationSet'),
        snippet: expect.stringContaining('ignoreApplicationDifferences'),
      },
    ]);
    expect(fixes.map(({ command }) => command)).toEqual([undefined, undefined, undefined]);
    const { stdout } = await runCli(['check'], { env: { KUBECONFIG: account.kubeconfig } });
    expect(
      Number(/(\d+) of \d+ auto-synced apps\s+cannot\s+be\s+paused/.exec(stdout)?.[1]),
      stdout,
    ).toBeGreaterThanOrEqual(3);
  });

  test('is paused by the pasted command, found by a bot with an empty Redis, and resumed by a person', async ({
    expect,
  }) => {
    const [app, { slack, account }] = await Promise.all([
      lab.app('pasted', { files: FILES, automated: AUTOMATED }),
      workspace(),
    ]);
    const { spec } = await app.healthy();
    await breakImage(app);
    const { command, undo } = await fixOnceBroken(app, account, /^pause-rollback/);
    const onCall = new OnCall(lab, slack);
    await onCall.shell(command);
    await app.until('rolled back', ({ operation, status }) => !operation && status?.history?.length === 3);
    await app.refresh();
    await app.health('Healthy');

    const bot = await startBot({ slack, account });
    await bot.alert(app.name);
    const thread = await slack.waitForThread({ text: [app.name, 'working, with auto-sync paused'] }, SLOW);
    await slack.waitForEphemeral(slack.member, {
      after: await slack.member.command(`status ${app.name}`),
      text: 'auto-sync paused since',
    });

    await onCall.shell(undo);
    expect((await app.get()).spec).toEqual(spec);
    await said(slack, thread, 'Auto-sync is on again. It was turned on by someone outside Slack.');
    await slack.waitFor('the fault to show again', () => /^🟠.*served by its old pods/.test(thread.plain), SLOW);
  });
});

describe.concurrent('a sync that waits for a broken wave', { timeout: 300_000 }, () => {
  const late = (release: string) =>
    configMap('late', { release }, { annotations: { 'argocd.argoproj.io/sync-wave': '1' } });

  async function stuckApp(base: string) {
    const files = { ...FILES, 'app/late.yaml': late('1') };
    // With the lab's one retry, two errors of a busy repo-server would end the sync before the bot does.
    const options = { files, automated: AUTOMATED, spec: { syncPolicy: { retry: { limit: -1 } } } };
    const [app, rest] = await Promise.all([lab.app(base, options), workspace()]);
    await app.healthy();
    const bot = await startBot(rest);
    await app.commit({ ...edited(app, FILE, '1.4.2', '1.5-missing'), 'app/late.yaml': late('2') });
    // Until its cache has the new Deployment, Argo CD may take the old one's health and go on to the next wave.
    await app.health('Progressing');
    await fixOnceBroken(app, rest.account, /^terminate/);
    await bot.alert(app.name);
    lab.expectWrite(app);
    return {
      app,
      ...rest,
      thread: await rest.slack.waitForThread({ text: app.name, button: 'approve:terminate' }, SLOW),
    };
  }

  test('is ended for the rollback that follows', async ({ expect }) => {
    const { app, slack, account, people, thread } = await stuckApp('waves');
    const offer = await mob(slack, people, thread, 'approve:terminate');
    expect(offer.plain).toContain('It has applied wave 0. It has not applied ConfigMap `late`, in wave 1.');
    await mob(slack, people, thread, 'approve:pause-rollback');
    await slack.waitFor('the app to work', () => thread.plain.includes('working, with auto-sync paused'), SLOW);
    const outcome = [await imageIn(app), await writesTo(account, app)];
    expect(outcome, thread.threadText).toEqual([expect.stringMatching(/1\.4\.2$/), 2]);
  });

  test('is ended for a fix that has reached Git', async ({ expect }) => {
    const { app, slack, account, people, thread } = await stuckApp('merged');
    await app.commit(edited(app, FILE, '1.5-missing', '1.5.1'), 'Fix the tag');
    const next = await said(slack, thread, 'Argo CD then syncs');
    const button = next.button('approve:terminate');
    await Promise.all(people.map((person) => person.click(next, button)));
    await slack.waitFor('the incident to end', () => /^✅.*resolved/.test(thread.plain), SLOW);
    expect([await imageIn(app), await writesTo(account, app)]).toEqual([expect.stringMatching(/1\.5\.1$/), 1]);
  });
});

test('a sync that retries a failed hook without end is ended for the fix in Git', { timeout: 300_000 }, async ({
  expect,
}) => {
  const retry = { limit: -1, backoff: { duration: '20s', factor: 1 } };
  const migration = (behave?: object) => ({ 'app/migrate.yaml': hook(job('migrate', { behave })) });
  const options = { files: { ...FILES, ...migration() }, automated: AUTOMATED, spec: { syncPolicy: { retry } } };
  const [app, { slack, account, people, env }] = await Promise.all([lab.app('retrying', options), workspace()]);
  await app.healthy();
  const bot = await startBot({ slack, account, env });
  await app.commit({ ...edited(app, FILE, '1.4.2', '1.5.0'), ...migration({ exit: 1 }) });
  await app.until('waiting to retry', ({ status }) => status?.operationState?.retryCount);
  await bot.alert(app.name);
  const thread = await slack.waitForThread({ text: [app.name, 'sync.hook-failed'] }, SLOW);
  expect(thread.threadButtons.map(({ actionId }) => actionId)).not.toContain('approve:terminate');

  await app.commit(migration(), 'Fix the migration');
  lab.expectWrite(app);
  await mob(slack, people, thread, 'approve:terminate');
  await slack.waitFor('the incident to end', () => /^✅.*resolved/.test(thread.plain), SLOW);
  expect([await imageIn(app), await writesTo(account, app)]).toEqual([expect.stringMatching(/1\.5\.0$/), 1]);
});
