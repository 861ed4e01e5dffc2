import { beforeAll, describe, expect, it } from 'vitest';
import {
  type App,
  annotated,
  applicationSpec,
  claim,
  configMap,
  deployment,
  freePort,
  hook,
  job,
  secret,
  service,
  statefulSet,
} from '../../support/lab/index.js';
import { connect } from '../../../src/cluster/connection.js';
import { resolveOffer } from '../../../src/diagnosis/remediation/offers.js';
import { createRuleContext } from '../../../src/diagnosis/engine/diagnose.js';
import { useEnvironment } from '../../support/index.js';
import { detailsOf, OnCall, settings } from './on-call.js';

const { lab, slack, startApiProxy, startBot, startSlack } = useEnvironment({ rateLimits: false });
const onCall = new OnCall(lab, slack);
const applicationSet = (name: string, elements: object[], spec: object, strategy?: object) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'ApplicationSet',
  metadata: { name, namespace: 'argocd' },
  spec: {
    generators: [{ list: { elements } }],
    strategy,
    template: { metadata: { name: '{{name}}', labels: { step: '{{name}}' } }, spec },
  },
});
const REPLACE = { 'argocd.argoproj.io/sync-options': 'Force=true,Replace=true' };
const STATEFUL = [claim('data'), statefulSet('data')];

let bot: Awaited<ReturnType<typeof startBot>>;

beforeAll(async () => {
  const { url, token } = lab.state.argoServer;
  bot = await startBot({ account: { patch: true }, env: { ARGOCD_SERVER: url, ARGOCD_AUTH_TOKEN: token } });
});

async function expectText(app: App, reason: RegExp, at = onCall): Promise<void> {
  const thread = await at.diagnose(app);
  expect(thread.threadText).toMatch(new RegExp(`No button: .*${reason.source}`));
  expect(thread.threadButtons.filter(({ actionId }) => /^approve:(sync|patch|rollback|hard)/.test(actionId))).toEqual(
    [],
  );
}

describe.concurrent('a fix is text, with the reason', () => {
  it('where Replace is so far only in Git', async () => {
    const app = await onCall.waitingApp('marked');
    await app.commit([annotated(settings('2'), REPLACE)]);
    await expectText(app, /Force=true.? in Git/);
  });

  it.each(STATEFUL)('where a hook is a $kind', async (object) => {
    const data = annotated(object, { 'helm.sh/hook': 'pre-install' });
    const app = await lab.app('hooked', { manifests: [settings('1'), hook(data)] });
    await app.sync();
    await app.commit([settings('2'), hook(data)]);
    await expectText(app, /hooks.*data/);
  });

  it('where a parent Application manages the app, and a sync of the parent would rewrite it', async () => {
    const [name, target] = [lab.unique('child'), await lab.namespace('child')];
    const repo = await lab.repo({ 'app/all.yaml': [settings('1')] });
    const child = (path: string) => ({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name, namespace: 'argocd' },
      spec: applicationSpec(repo.url, target, { path, automated: true }),
    });
    const [parent, app] = [await lab.app('root', { manifests: [child('app')] }), lab.existingApp(name)];
    await parent.sync();
    await app.healthy();
    await parent.commit([child('moved')]);
    await expectText(parent, /would change Application/);
    await parent.sync();
    await app.condition('ComparisonError');
    await expectText(app, new RegExp(`parent Application .?${parent.name}`));
  });

  it('where automated prune would follow a change of the source', async () => {
    const app = await lab.app('pruning', { manifests: [settings('1')], automated: { prune: true } });
    await app.healthy();
    await app.patch({ spec: { source: { path: 'moved' } } });
    await app.condition('ComparisonError');
    await expectText(app, /Automated prune is on/);
  });

  it('where an ApplicationSet made the app', async () => {
    const [name, target, repo] = [
      lab.unique('made'),
      await lab.namespace('made'),
      await lab.repo({ 'app/all.yaml': [settings('1')] }),
    ];
    const set = await lab.kube.create(
      applicationSet(name, [{ name, target }], applicationSpec(repo.url, '{{target}}', { automated: true })),
    );
    const app = lab.existingApp(name);
    await app.healthy();
    await lab.kube.patch(set, { spec: { template: { spec: { source: { path: 'moved' } } } } });
    await app.condition('ComparisonError');
    await expectText(app, new RegExp(`managed by ApplicationSet .?${name}`));
  });

  it('where Helm installed the app', async () => {
    const metadata = { annotations: { 'meta.helm.sh/release-name': 'apps' } };
    const app = await lab.app('charted', {
      manifests: [settings('1')],
      target: lab.unique('new'),
      automated: true,
      metadata,
    });
    await app.syncFailed();
    await expectText(app, /managed by Helm release/);
  });

  it('where the app sets Replace', async () => {
    await expectText(
      await onCall.waitingApp('replacing', { syncOptions: ['Replace=true'] }),
      /app sets .?Replace=true/,
    );
  });

  it('where self-heal would apply a hard refresh', async () => {
    const source = { repoURL: `git://127.0.0.1:${await freePort()}/gone.git` };
    const app = await lab.app('healing', {
      manifests: [settings('1')],
      automated: { selfHeal: true },
      spec: { source },
    });
    await app.condition('ComparisonError');
    await expectText(app, /Self-heal is on/);
  });

  it.each(STATEFUL)('where a rollback could cost a $kind', async (data) => {
    const app = await lab.app('stateful', { manifests: [deployment('web'), data] });
    await app.sync();
    await app.commit([deployment('web', { tag: '1.5-crash', spec: { progressDeadlineSeconds: 3 } }), data]);
    await app.sync();
    await app.health('Degraded');
    await expectText(app, new RegExp(`has ${data.kind}`));
  });

  it('where automated sync would re-create an object after a patch', async () => {
    const app = await lab.app('recreating', { manifests: [annotated(settings('1'), REPLACE)], automated: true });
    await app.healthy();
    await app.patch({ spec: { source: { path: 'moved' } } });
    await app.condition('ComparisonError');
    await expectText(app, /is marked .?Force=true/);
  });

  it('where a sync would fail again for the reason just diagnosed', async () => {
    const app = await lab.app('doomed', { manifests: [settings('1')] });
    await app.sync();
    await app.healthy();
    await app.commit([settings('1'), configMap('Not_A_Name')]);
    await app.sync();
    await lab.kubectl('patch', 'configmap/settings', '-n', app.target, '-p', '{"data":{"release":"9"}}');
    await app.until('seen to differ', ({ status }) => status?.resources?.every((each) => each.status === 'OutOfSync'));
    await expectText(app, /It would fail: .*Not_A_Name/);
  });

  it('where the AppProject is unread', async () => {
    const [app, api, workspace] = await Promise.all([
      onCall.waitingApp('unread'),
      startApiProxy(),
      startSlack({ rateLimits: false }),
    ]);
    api.answer(403, /appprojects/);
    await startBot({ slack: workspace, env: { KUBECONFIG: api.kubeconfig } });
    await expectText(app, /I could not read AppProject .?default.? \(forbidden\)/, new OnCall(lab, workspace));
  });

  it('where the bot may only read, and its command then works for a person', async () => {
    const reader = new OnCall(lab, await startSlack({ rateLimits: false }));
    const [app, bot] = await Promise.all([onCall.waitingApp('read-only'), startBot({ slack: reader.slack })]);
    const thread = await reader.diagnose(app);
    const { threadText, threadButtons } = thread;
    expect(threadText).toContain('No button: My credentials may not patch this Application.');
    expect(threadButtons.filter(({ actionId }) => actionId.startsWith('approve'))).toEqual([]);
    await reader.shell(/^kubectl patch .*$/m.exec((await detailsOf(reader.slack, thread)).plain)?.[0] ?? 'false');
    await app.healthy();
    expect(await bot.account.writes()).toEqual([]);
  });
});

// In these states the rules explain the cause and seldom offer the fix, so the policy is asked directly.
describe.concurrent('whichever rule offers it, the policy withholds', () => {
  async function withheld(app: App, fix: 'sync'): Promise<string | undefined> {
    const { kubeconfig } = bot.account;
    const connection = connect({ name: 'default', namespace: 'argocd', kubeconfig, destinations: [] }, { env: {} });
    const [answer] = await resolveOffer(createRuleContext(connection.view(), await app.get(), new Date()), {
      tier: 'offer',
      fix,
    });
    connection.close();
    return answer?.tier === 'manual' ? answer.withheld : undefined;
  }

  it('a sync that would release a prune', async () => {
    const options = { automated: { prune: true, selfHeal: true }, syncOptions: ['PruneLast=true'] };
    const app = await lab.app('held', { manifests: [settings('1'), claim('data')], ...options });
    await app.healthy();
    await app.commit([settings('2'), configMap('Not_A_Name')]);
    await app.syncFailed();
    expect(await withheld(app, 'sync')).toContain('deletes PersistentVolumeClaim `data`');
  });

  it('a sync that would not help, as all that differs awaits pruning', async () => {
    const app = await lab.app('leftover', { manifests: [settings('1'), configMap('old')] });
    await app.sync();
    await app.commit([settings('1')]);
    expect(await withheld(app, 'sync')).toContain('It would not help');
  });

  it('a sync while one is running', async () => {
    const app = await lab.app('busy', {
      manifests: [settings('1'), hook(job('slow', { behave: { runs: 'forever' } }))],
    });
    await app.startSync();
    expect(await withheld(app, 'sync')).toBe('An operation is running.');
  });

  it("a sync of another Application's object", async () => {
    const owner = await onCall.waitingApp('owner');
    const rival = await lab.app('rival', { manifests: [settings('9')], target: owner.target });
    await rival.outOfSync();
    expect(await withheld(rival, 'sync')).toContain(`belongs to Application \`${owner.name}\``);
  });

  it('a sync that RollingSync has not come to', async () => {
    const steps = await Promise.all(
      ['canary', 'rest'].map(async (base) => ({ name: lab.unique(base), target: await lab.namespace(base) })),
    );
    const repo = await lab.repo({ 'app/all.yaml': [deployment('web', { tag: '1.5-missing' })] });
    const rollingSync = {
      steps: steps.map(({ name }) => ({ matchExpressions: [{ key: 'step', operator: 'In', values: [name] }] })),
    };
    await lab.kube.create(
      applicationSet(lab.unique('fleet'), steps, applicationSpec(repo.url, '{{target}}'), {
        type: 'RollingSync',
        rollingSync,
      }),
    );
    const later = lab.existingApp(steps[1]?.name ?? '');
    await later.outOfSync();
    expect(await withheld(later, 'sync')).toContain('has not reached this app');
  });
});

it("lists what a sync would create and change, from Argo CD's API", async () => {
  const app = await lab.app('preview', { manifests: [settings('1'), configMap('same')] });
  await app.sync();
  await app.healthy();
  await app.commit([settings('2'), configMap('same'), service('web'), secret('key', { token: 'hunter2hunter2' })]);
  const { message, confirmation } = await onCall.offer(app, 'approve:sync');
  expect(message.plain.replaceAll('`', '')).toContain(
    'Creates Service web. Changes ConfigMap settings. Creates or changes Secret key.',
  );
  expect(message.plain).toContain('ConfigMap settings\ndata.release\n- 1\n+ 2');
  expect(message.plain).not.toContain('hunter2');
  expect(confirmation).toContain('I could not check Secret key for Replace or Force.');
});
