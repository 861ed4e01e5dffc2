import { beforeAll, describe, expect, test } from 'vitest';
import type { Diagnosis, Finding } from '../../src/model/diagnosis.js';
import { MINUTE } from '../../src/util/time.js';
import {
  type App,
  annotated,
  applicationSpec,
  autoscaler,
  type BotAccount,
  claim,
  configMap,
  customResourceDefinition,
  daemonSet,
  deployment,
  hook,
  imageOf,
  job,
  type Manifest,
  merge,
  service,
  statefulSet,
  type WorkloadOptions,
  waitFor,
} from '../support/lab/index.js';
import { useLab } from '../support/lab/use-lab.js';
import { adviceOf, buttonsOf, quotesOf, rulesOf } from '../unit/diagnosis/kit/examine.js';
import { diagnoseWithCli } from '../support/cli.js';
import { applicationSet, loseHookToRollingSync, rollingSync } from '../support/application-sets.js';

const lab = useLab();
const GROUP = `${lab.unique('widgets')}.example.com`;
let account: BotAccount;

beforeAll(async () => {
  account = await lab.botAccount({ apiGroups: [GROUP] });
});

interface Named {
  name: string;
  namespace: string;
}

/** The clock is put ahead, past the time that pods and load balancers get to come up. */
function diagnose({ name, namespace }: Named): Promise<Diagnosis> {
  const now = new Date(Date.now() + 6 * MINUTE).toISOString();
  return diagnoseWithCli([`${namespace}/${name}`, '--kubeconfig', account.kubeconfig, '--now', now]);
}

/** Events and statuses reach the API one after another, so the diagnosis is repeated until it has them all. */
async function expectFault(subject: Named, rule: string, ...names: string[]): Promise<Finding & { all: Diagnosis }> {
  return waitFor(`${subject.name} to be diagnosed as ${rule}`, async () => {
    const all = await diagnose(subject);
    expect(rulesOf(all), JSON.stringify(all.findings.map(({ cause }) => cause))).toEqual([rule]);
    const finding = all.findings[0] as Finding;
    for (const name of names) expect(finding.cause).toContain(name);
    expect(all.unread).toEqual([]);
    return { ...finding, all };
  });
}

const broken = (options: WorkloadOptions) => deployment('web', { ...options, spec: { progressDeadlineSeconds: 3 } });

async function deployed(base: string, health: string, ...manifests: Manifest[]): Promise<App> {
  const app = await lab.app(base, { manifests, automated: true });
  await app.until(
    `synced and ${health}`,
    ({ status }) => status?.sync?.status === 'Synced' && status.health?.status === health,
  );
  return app;
}

async function healthyApp(base: string, ...manifests: Manifest[]): Promise<App> {
  const app = await lab.app(base, { manifests, automated: true });
  await app.healthy();
  return app;
}

describe.concurrent('hooks', () => {
  const USES_ENV = { container: { envFrom: [{ configMapRef: { name: 'env' } }] } };

  test('a hook that RollingSync deletes', async () => {
    const app = await loseHookToRollingSync(lab);
    const finding = await expectFault(app, 'sync.hook-deleted', '`env`', 'RollingSync');
    expect(adviceOf(finding)).toContain('HookFailed');
  });

  test('a hook that fails', async () => {
    const logs =
      'connecting to postgres://app:plum-Orchard-77@db/shop\nERROR: relation "orders" does not exist\nclosing';
    const app = await lab.app('hook', {
      manifests: [hook(job('migrate', { behave: { exit: 1, logs } })), deployment('web')],
      spec: { syncPolicy: { retry: null } },
    });
    await app.sync();
    const finding = await expectFault(app, 'sync.hook-failed', '`migrate`');
    expect(quotesOf(finding)).toContain('relation "orders"');
    expect(JSON.stringify(finding)).not.toContain('plum-Orchard-77');
  });

  test('a hook that needs a ConfigMap of a later phase', async () => {
    const app = await lab.app('order', {
      manifests: [hook(job('migrate', USES_ENV)), configMap('env')],
      automated: true,
    });
    await app.until('waiting for its hook', ({ status }) => status?.operationState?.message?.includes('hook'));
    await expectFault(app, 'sync.hook-order', '`env`');
  });

  test('a hook that its sidecar keeps alive', async () => {
    const migrate = job('migrate', { moreContainers: [{ name: 'proxy', behave: { runs: 'forever' } }] });
    const app = await lab.app('stuck', { manifests: [hook(migrate), configMap('env')], automated: true });
    await app.until('waiting for its hook', ({ status }) => status?.operationState?.message?.includes('hook'));
    await expectFault(app, 'sync.hook-stuck', '`migrate`', '`proxy`');
  });
});

describe.concurrent('workloads', () => {
  test('a release that crashes', async () => {
    const app = await lab.app('release', { manifests: [deployment('web')] });
    await app.sync();
    await app.healthy();
    await app.commit([broken({ tag: '2.0', behave: { exit: 2, logs: 'panic: no such flag\nmain.main()' } })]);
    await app.sync();
    await app.health('Degraded');
    const finding = await expectFault(app, 'workload.crash-loop', '`web`');
    expect(quotesOf(finding)).toContain('panic: no such flag');
    expect(adviceOf(finding)).toContain('git log --patch');
  });

  test('a private image in a DaemonSet', async () => {
    const app = await deployed('private', 'Progressing', daemonSet('agent', { behave: { pull: 'unauthorized' } }));
    await expectFault(app, 'workload.image-pull', imageOf('agent'), 'credentials');
  });

  test('an init container that runs out of memory', async () => {
    const initContainers = [{ name: 'warm', behave: { oom: true }, resources: { limits: { memory: '48Mi' } } }];
    await expectFault(
      await deployed('oom', 'Degraded', broken({ initContainers })),
      'workload.oom-killed',
      '`warm`',
      '48Mi',
    );
  });

  test('pods that are evicted again and again, and exit cleanly', async () => {
    const evict = 'Usage of EmptyDir volume "scratch" exceeds the limit "1Mi". ';
    const manifests = [deployment('web', { behave: { evict, runs: 3, exitsCleanly: true } })];
    await expectFault(await lab.app('evict', { manifests, automated: true }), 'workload.evicted', '`scratch`');
  });

  test('a command that the runtime cannot start', async () => {
    const startError = 'executable file `gunicorn` not found in $PATH: No such file or directory';
    const manifests = [deployment('web', { behave: { startError } })];
    await expectFault(await lab.app('start', { manifests, automated: true }), 'workload.crash-loop', 'gunicorn');
  });

  test('a container that is OOMKilled again, while the kubelet has lost its earlier exits', async () => {
    const container = { resources: { limits: { memory: '48Mi' } } };
    const manifests = [deployment('web', { container, behave: { oom: true, awaitsRestart: true, restarts: 2 } })];
    await expectFault(await lab.app('lost', { manifests, automated: true }), 'workload.oom-killed', '48Mi');
  });

  test('a rollout is no fault, though the new pod failed its first probes and the old one had to be killed', async () => {
    const container = { readinessProbe: { httpGet: { port: 8080, path: '/' } } };
    const app = await deployed('rolled', 'Healthy', deployment('web', { container, behave: { lingers: 60 } }));
    await app.commit([deployment('web', { container, tag: '1.5', behave: { warmsUp: 2 } })]);
    const pods = () => lab.kube.list({ kind: 'Pod', namespace: app.target });
    await waitFor('the old pod to end', async () => (await pods()).some(({ status }) => status.phase === 'Failed'));
    await app.healthy();
    expect((await diagnose(app)).verdict).toBe('healthy');
  });

  test('a container that exits once is no fault', async () => {
    const now = new Date().toISOString();
    const web = deployment('web', {
      behave: { exit: 1, awaitsRestart: true },
      spec: { progressDeadlineSeconds: null },
    });
    const app = await deployed('once', 'Progressing', web);
    const { name, namespace } = app;
    await waitFor('the exit to be told', async () => {
      const diagnosis = await diagnoseWithCli([
        `${namespace}/${name}`,
        '--kubeconfig',
        account.kubeconfig,
        '--now',
        now,
      ]);
      expect([diagnosis.verdict, rulesOf(diagnosis)]).toEqual(['waiting', ['unknown']]);
      return diagnosis.findings[0]?.cause.includes('exited with code 1, which is no loop');
    });
  });

  test('a liveness probe that kills', async () => {
    const container = { livenessProbe: { httpGet: { path: '/livez', port: 8080 } } };
    const app = await deployed('probe', 'Degraded', broken({ container, behave: { probe: 'liveness' } }));
    await expectFault(app, 'workload.probe-failing', 'liveness', '/livez');
  });

  test('a Secret that is missing from a volume', async () => {
    const podSpec = { volumes: [{ name: 'tls', secret: { secretName: 'web-tls' } }] };
    await expectFault(
      await deployed('secret', 'Degraded', broken({ podSpec })),
      'workload.config-missing',
      '`web-tls`',
    );
  });

  test('a node selector that nothing matches', async () => {
    const app = await deployed('selector', 'Degraded', broken({ podSpec: { nodeSelector: { pool: 'gpu' } } }));
    await expectFault(app, 'workload.unschedulable', 'pool=gpu');
  });

  test("a StatefulSet's claim of a class that does not exist", async () => {
    const spec = { volumeClaimTemplates: [claim('data', { storageClassName: 'fast' })] };
    await expectFault(
      await deployed('class', 'Progressing', statefulSet('db', { spec })),
      'workload.volume-pending',
      '`data-db-0`',
      '`fast` does not exist',
    );
  });

  test('a volume that is attached elsewhere', async () => {
    const podSpec = { volumes: [{ name: 'files', persistentVolumeClaim: { claimName: 'uploads' } }] };
    const mountError = 'Multi-Attach error for volume "pvc-1" Volume is already used by pod(s) web-old';
    const app = await deployed('mount', 'Degraded', claim('uploads'), broken({ podSpec, behave: { mountError } }));
    await expectFault(app, 'workload.volume-mount', '`uploads`');
  });

  test('a StatefulSet that Pod Security rejects', async () => {
    const target = await lab.namespace('strict', { labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } });
    const app = await lab.app('strict', { manifests: [statefulSet('db')], target, automated: true });
    await app.health('Progressing');
    await expectFault(app, 'workload.pod-rejected', 'restricted');
  });

  test('a Job that fails', async () => {
    const app = await deployed('job', 'Degraded', job('report', { behave: { exit: 3, logs: 'KeyError: region' } }));
    expect(quotesOf(await expectFault(app, 'workload.job-failed', '`report`'))).toContain('KeyError: region');
  });

  test('a load balancer that never comes', async () => {
    await expectFault(
      await deployed('edge', 'Progressing', service('edge', { type: 'LoadBalancer' })),
      'workload.no-address',
      '`edge`',
    );
  });

  test('a paused Deployment', async () => {
    const app = await deployed('paused', 'Suspended', deployment('web', { spec: { paused: true } }));
    expect((await expectFault(app, 'workload.suspended', '`web`')).all.verdict).toBe('waiting');
  });

  test('a custom resource that fails, beside a pod that does', async () => {
    await lab.kube.create(customResourceDefinition(GROUP, 'Widget'));
    const status = {
      conditions: [{ type: 'Ready', status: 'False', reason: 'QuotaError', message: 'no widgets left' }],
    };
    const app = await lab.app('widget', {
      manifests: [
        { apiVersion: `${GROUP}/v1`, kind: 'Widget', metadata: { name: 'blue' } },
        broken({ tag: 'missing' }),
      ],
      automated: true,
      spec: { syncPolicy: { retry: { limit: 10 } } },
    });
    await app.health('Degraded');
    await lab.kubectl(
      'patch',
      `widgets.${GROUP}`,
      'blue',
      '-n',
      app.target,
      '--type=merge',
      '-p',
      JSON.stringify({ status }),
    );
    const diagnosis = await diagnose(app);
    // Argo CD 2 stores which objects make the app Degraded, and it has no check for a Widget.
    const others = lab.state.argoVersion.startsWith('2.') ? [] : ['workload.custom-resource'];
    expect(rulesOf(diagnosis)).toEqual(['workload.image-pull', ...others]);
    for (const finding of diagnosis.findings.slice(1)) expect(quotesOf(finding)).toContain('no widgets left');
  });
});

describe.concurrent('drift', () => {
  test.for([false, true])('an image set by hand, with server-side apply %s', async (isServerSide) => {
    const app = await healthyApp(
      'edit',
      annotated(deployment('web'), { 'argocd.argoproj.io/sync-options': `ServerSideApply=${isServerSide}` }),
    );
    await lab.kubectl('set', 'image', 'deployment/web', `web=${imageOf('web', 'hotfix')}`, '-n', app.target);
    await app.until(
      'OutOfSync and Healthy',
      ({ status }) => status?.sync?.status === 'OutOfSync' && status.health?.status === 'Healthy',
    );
    expect(quotesOf(await expectFault(app, 'drift.manual-edit', 'image', '`web`'))).toContain('kubectl-set');
  });

  test('hand edits that self-heal keeps undoing', async () => {
    const spec = { syncPolicy: { automated: { selfHeal: true } } };
    const app = await lab.app('heal', { manifests: [configMap('settings', { tier: 'bronze' })], spec });
    await app.healthy();
    const settings = { kind: 'ConfigMap', namespace: app.target, name: 'settings' };
    const heals = async () => (await app.healthy()).status?.operationState?.operation?.sync?.autoHealAttemptsCount ?? 0;
    // While its cache lags, Argo CD also heals what it has just applied, so its count can run ahead of the edits.
    while ((await heals()) < 3) {
      await lab.kubectl('patch', 'configmap', 'settings', '-n', app.target, '-p', '{"data":{"tier":"gold"}}');
      await waitFor('the edit to be undone', async () => (await lab.kube.get(settings)).data.tier === 'bronze');
    }
    await expectFault(app, 'drift.other-writer', '`settings`', `self-heal has run ${await heals()} times`);
  });

  test('a CRD whose `false` the API server drops', async () => {
    const definition = customResourceDefinition(`${lab.unique('legacy')}.example.com`, 'Gadget');
    const app = await lab.app('dropped', {
      manifests: [merge(definition, { spec: { preserveUnknownFields: false } })],
      automated: true,
    });
    await expectFault(app, 'drift.other-writer', 'preserveUnknownFields');
  });

  test('an autoscaler against Git', async () => {
    const app = await healthyApp('scale', deployment('web'));
    await lab.kube.create(merge(autoscaler('web', 3), { metadata: { namespace: app.target } }));
    await app.outOfSync();
    expect(adviceOf(await expectFault(app, 'drift.hpa-replicas', '`web`', 'replicas'))).toContain('/spec/replicas');
  });

  test('a webhook that rewrites a field', async () => {
    const target = await lab.namespace('mutate');
    await lab.admissionWebhook({
      namespace: target,
      resources: ['configmaps'],
      mutate: () => [{ op: 'add', path: '/data/tier', value: 'gold' }],
    });
    const probe = () =>
      lab.kubectl('create', 'configmap', 'probe', '--from-literal=a=b', '-n', target, '--dry-run=server', '-o', 'json');
    await waitFor('the webhook to be called', async () => (await probe()).includes('gold'));
    const app = await lab.app('mutate', { manifests: [configMap('settings', { tier: 'bronze' })], target });
    await app.sync();
    await expectFault(app, 'drift.other-writer', '`settings`', 'data.tier');
  });

  test('two apps with one object', async () => {
    const first = await healthyApp('first', configMap('settings'));
    const second = await lab.app('second', { repo: first.repo, target: first.target });
    await second.condition('SharedResourceWarning');
    expect(buttonsOf((await expectFault(second, 'drift.shared-resource', first.name)).all)).toEqual([]);
  });
});

describe.concurrent('ApplicationSets', () => {
  const template = (name: string, url: string) => ({ metadata: { name }, spec: applicationSpec(url, 'unused') });

  test('a rollout that waits for a broken step', async () => {
    const app = await rollingSync(lab, 'steps', {
      canary: [broken({ tag: 'missing' })],
      rest: [configMap('settings')],
    });
    await app('canary').health('Degraded');
    await expectFault(app('rest'), 'appset.rollout-blocked', app('canary').name, 'workload.image-pull');
  });

  test.for([
    ['appset.no-matches', 'services/*', { directories: [{ path: 'services/*' }] }, '{{.path.basename}}'],
    ['appset.generator-error', 'trunk', { revision: 'trunk' }, '{{.path.basename}}'],
    ['appset.template-error', 'region', {}, '{{.region}}'],
    ['appset.invalid-apps', '-same', {}, 'same'],
  ] as const)('%s', async ([rule, culprit, git, suffix]) => {
    const repo = await lab.repo({ 'a/all.yaml': [configMap('a')], 'b/all.yaml': [configMap('b')] });
    const set = await applicationSet(lab, 'set', (name) => ({
      goTemplateOptions: ['missingkey=error'],
      generators: [{ git: { repoURL: repo.url, revision: 'main', directories: [{ path: '*' }], ...git } }],
      template: template(`${name}-${suffix}`, repo.url),
    }));
    await waitFor(
      `${set.name} to have a status`,
      async () => (await lab.kube.get({ kind: 'ApplicationSet', ...set })).status,
    );
    await waitFor(`${set.name} to be diagnosed`, async () => {
      const [finding] = (await diagnose(set)).findings;
      expect(finding).toMatchObject({ rule, cause: expect.stringContaining(culprit) });
      return true;
    });
  });
});
