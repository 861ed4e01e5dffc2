import { beforeAll, describe, expect, test } from 'vitest';
import type { Diagnosis } from '../../src/model/diagnosis.js';
import {
  annotated,
  type App,
  claim,
  configMap,
  deployment,
  freePort,
  merge,
  service,
  volume,
  waitFor,
} from '../support/lab/index.js';
import { useLab } from '../support/lab/use-lab.js';
import { adviceOf, buttonsOf, expectCause } from '../unit/diagnosis/kit/examine.js';
import { diagnoseWithCli } from '../support/cli.js';

const lab = useLab();
let kubeconfig: string;

beforeAll(async () => {
  ({ kubeconfig } = await lab.botAccount({ patch: true }));
});

async function diagnosed({ namespace, name }: App): Promise<Diagnosis> {
  const diagnosis = await diagnoseWithCli([`${namespace}/${name}`, '--kubeconfig', kubeconfig]);
  expect(diagnosis.unread.filter(({ why }) => why.startsWith('argo-doctor failed'))).toEqual([]);
  return diagnosis;
}

async function onceMarked(condition: string, app: App): Promise<Diagnosis> {
  await app.condition(condition);
  return diagnosed(app);
}

async function onceFailed(app: App): Promise<Diagnosis> {
  await app.syncFailed();
  return diagnosed(app);
}

const flags = configMap('flags');
const CHART = { 'app/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n' };

describe.concurrent('a source that does not render', () => {
  test.for([
    ['source.path-missing', 'deploy/timeout', { manifests: [flags], path: 'deploy/timeout' }],
    ['source.revision-missing', 'release-9', { manifests: [flags], revision: 'release-9' }],
    [
      'source.invalid-yaml',
      'web.yaml',
      { files: { 'app/web.yaml': 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a: b\n' } },
    ],
    [
      'source.helm-template',
      'db.host',
      { files: { ...CHART, 'app/templates/db.yaml': 'a: {{ required "db.host is required" .Values.host }}' } },
    ],
    [
      'source.helm-values-missing',
      'prod.yaml',
      { files: CHART, spec: { source: { helm: { valueFiles: ['prod.yaml'] } } } },
    ],
    ['source.kustomize-build', 'gone.yaml', { files: { 'app/kustomization.yaml': 'resources: [gone.yaml]\n' } }],
    ['source.symlink', 'tools/up', { files: { 'app/flags.yaml': flags, 'tools/up': { symlink: '../../..' } } }],
  ] as const)('%s', async ([rule, culprit, options]) => {
    expectCause(await onceMarked('ComparisonError', await lab.app('render', options)), rule, culprit);
  });

  test('source.repo-unreachable', async () => {
    const host = `127.0.0.1:${await freePort()}`;
    const app = await lab.app('closed', {
      manifests: [flags],
      spec: { source: { repoURL: `http://${host}/shop.git` } },
    });
    expect(expectCause(await onceMarked('ComparisonError', app), 'source.repo-unreachable', host).sharedKey).toContain(
      host,
    );
  });
});

describe.concurrent('a spec that Argo CD refuses', () => {
  test('project.missing', async () => {
    const project = lab.unique('gone');
    expectCause(
      await onceMarked('InvalidSpecError', await lab.app('orphan', { manifests: [flags], project })),
      'project.missing',
      project,
    );
  });

  test('project.destination-denied', async () => {
    const project = await lab.project({ destinations: [{ server: '*', namespace: 'elsewhere' }] });
    const app = await lab.app('denied', { manifests: [flags], project });
    expectCause(await onceMarked('InvalidSpecError', app), 'project.destination-denied', project, app.target);
  });

  test('cluster.unknown', async () => {
    const app = await lab.app('lost', { manifests: [flags], spec: { destination: { server: null, name: 'prod-eu' } } });
    expectCause(await onceMarked('InvalidSpecError', app), 'cluster.unknown', 'prod-eu');
  });
});

describe.concurrent('a sync that does not start', () => {
  test('sync.manual', async () => {
    const app = await lab.app('manual', { manifests: [flags] });
    await app.outOfSync();
    const diagnosis = await diagnosed(app);
    expectCause(diagnosis, 'sync.manual', 'flags');
    expect([diagnosis.verdict, ...buttonsOf(diagnosis)]).toEqual(['waiting', 'sync']);
  });

  test('project.sync-window', async () => {
    const project = await lab.project({
      syncWindows: [{ kind: 'deny', schedule: '* * * * *', duration: '1h', applications: ['*'] }],
    });
    const app = await lab.app('frozen', { manifests: [flags], project, automated: true });
    await app.outOfSync();
    expectCause(await diagnosed(app), 'project.sync-window', project);
  });
});

describe.concurrent('a sync that fails', () => {
  test('sync.pvc-volume-name, through each half of its fix', async () => {
    const [target, volumeName] = [await lab.namespace('grafana'), lab.unique('pv')];
    const migrated = claim('data', { volumeName }, { namespace: target });
    await lab.kube.create(volume(volumeName));
    await lab.kube.create(
      annotated(migrated, { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify(migrated) }),
    );
    await waitFor('the claim to bind', async () => (await lab.kube.get(migrated)).status.phase === 'Bound');
    // With a second object to apply, the app stays OutOfSync once the claim's difference is ignored.
    const later = annotated(flags, { 'argocd.argoproj.io/sync-wave': '1' });
    const app = await lab.app('grafana', { manifests: [claim('data'), later], target, automated: true });

    const diagnosis = await onceFailed(app);
    expect(adviceOf(expectCause(diagnosis, 'sync.pvc-volume-name', '`data`', 'volumeName'))).toContain(
      `volumeName: ${volumeName}`,
    );
    expect(buttonsOf(diagnosis)).toEqual(['patch']);

    await app.patch({
      spec: { ignoreDifferences: [{ kind: 'PersistentVolumeClaim', jsonPointers: ['/spec/volumeName'] }] },
    });
    expect(adviceOf(expectCause(await diagnosed(app), 'sync.pvc-volume-name'))).toContain(
      'Without `RespectIgnoreDifferences=true`',
    );

    await app.patch({ spec: { syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] } } });
    expectCause(await diagnosed(app), 'sync.failed-earlier', 'volumeName');

    await app.sync();
    await app.healthy();
    expect((await diagnosed(app)).verdict).toBe('healthy');
  });

  test('sync.immutable-field', async () => {
    const app = await lab.app('selector', { manifests: [deployment('web')], automated: true });
    await app.healthy();
    const labels = { tier: 'front' };
    const to = await app.commit([
      merge(deployment('web'), { spec: { selector: { matchLabels: labels }, template: { metadata: { labels } } } }),
    ]);
    const diagnosis = await onceFailed(app);
    expect(adviceOf(expectCause(diagnosis, 'sync.immutable-field', '`web`', 'spec.selector'))).toContain(
      'git log --patch',
    );
    expect(diagnosis.changed).toMatchObject({ to, by: 'automated sync' });
  });

  test.for([
    ['sync.invalid-manifest', 'spec.ports[0].port', service('web', { ports: [{ port: 80_808 }] })],
    ['sync.kind-unknown', 'Widget', { apiVersion: 'absent.example.com/v1', kind: 'Widget', metadata: { name: 'w' } }],
    [
      'sync.api-version',
      'v1beta1',
      { apiVersion: 'policy/v1beta1', kind: 'PodDisruptionBudget', metadata: { name: 'web' } },
    ],
    ['sync.annotation-too-long', 'charts', configMap('charts', { big: 'x'.repeat(270_000) })],
  ] as const)('%s', async ([rule, culprit, manifest]) => {
    expectCause(await onceFailed(await lab.app('apply', { manifests: [manifest], automated: true })), rule, culprit);
  });

  test('sync.namespace-missing, and sync.failed-earlier once it exists', async () => {
    const target = lab.unique('later');
    const app = await lab.app('homeless', { manifests: [flags], target, automated: true });
    expectCause(await onceFailed(app), 'sync.namespace-missing', target);
    await lab.kube.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: target } });
    expectCause(await diagnosed(app), 'sync.failed-earlier', target);
  });

  test('project.kind-denied, and sync.failed-earlier once it is allowed', async () => {
    const project = await lab.project({ namespaceResourceBlacklist: [{ group: '', kind: 'ConfigMap' }] });
    const app = await lab.app('banned', { manifests: [flags], project, automated: true });
    expectCause(await onceFailed(app), 'project.kind-denied', 'ConfigMap', project);
    await lab.kube.patch(
      { kind: 'AppProject', namespace: 'argocd', name: project },
      { spec: { namespaceResourceBlacklist: [{ group: '', kind: 'Pod' }] } },
    );
    expectCause(await diagnosed(app), 'sync.failed-earlier', project);
  });

  test('sync.admission-denied, and sync.webhook-unreachable once the webhook is down', async () => {
    const target = await lab.namespace('policed');
    const webhook = await lab.admissionWebhook({
      namespace: target,
      resources: ['deployments'],
      deny: () => 'no limits are set',
    });
    const app = await lab.app('policed', { manifests: [deployment('web')], target, automated: true });
    expectCause(await onceFailed(app), 'sync.admission-denied', webhook.name, 'no limits are set');
    await webhook.close();
    await app.sync();
    expectCause(await diagnosed(app), 'sync.webhook-unreachable', webhook.name);
  });
});
