// What is gone from Git while pods need it. Each test follows the advice to the letter.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import type { Diagnosis, Finding, ManualFix } from '../../src/model/diagnosis.js';
import { healthyApp } from '../support/breakable-apps.js';
import { diagnoseWithCli } from '../support/cli.js';
import {
  type App,
  type AppOptions,
  annotated,
  claim,
  configMap,
  deployment,
  type Manifest,
  run,
  service,
  waitFor,
} from '../support/lab/index.js';
import { useLab } from '../support/lab/use-lab.js';
import { adviceOf } from '../unit/diagnosis/kit/examine.js';

const lab = useLab();
let kubeconfig: string;

beforeAll(async () => {
  ({ kubeconfig } = await lab.botAccount());
});

const mustConfirm = (manifest: Manifest) => annotated(manifest, { 'argocd.argoproj.io/sync-options': 'Prune=confirm' });
const reading = (name: string, options = {}) =>
  deployment('web', { container: { envFrom: [{ configMapRef: { name } }] }, ...options });
const mounting = (...claims: string[]) =>
  deployment('db', {
    podSpec: { volumes: claims.map((name) => ({ name, persistentVolumeClaim: { claimName: name } })) },
  });

const deployed = (manifests: Manifest[], automated: AppOptions['automated']) =>
  healthyApp(lab, 'prune', { manifests, automated });

const diagnose = (app: App): Promise<Diagnosis> =>
  diagnoseWithCli([app.name, '--kubeconfig', kubeconfig, '--repo', app.repo.dir]);

/** The finding with this advice. Argo CD and the pods each take their time. */
function advised(app: App, text: string): Promise<Finding> {
  let advice: string[] = [];
  const find = async () => {
    const { findings } = await diagnose(app);
    advice = findings.map(adviceOf);
    return findings.find((finding) => adviceOf(finding).includes(text));
  };
  return waitFor(`the advice "${text}"`, find, { everyMs: 2000, explain: () => advice.join('\n') });
}

const shell = (command = 'false') => run('sh', ['-c', command], { env: lab.adminEnv() });
const claimOf = ({ target }: App, name = 'data') =>
  lab.kube.get({ kind: 'PersistentVolumeClaim', namespace: target, name });

describe.concurrent('a ConfigMap', () => {
  test('goes back into Git where the template still names it', async () => {
    const app = await deployed([configMap('v1'), reading('v1')], true);
    await app.commit([reading('v1')]);
    expect(adviceOf(await advised(app, 'Put ConfigMap `v1` back in Git'))).not.toContain('--prune');
    await app.commit([configMap('v1'), reading('v1')]);
    await app.healthy();
  });

  test('is pruned only once the old pods are gone', async () => {
    const app = await deployed([configMap('v1'), reading('v1')], true);
    await app.commit([configMap('v2'), reading('v2', { tag: 'unready' })]);
    expect(adviceOf(await advised(app, 'Pods of Deployment `web` still use ConfigMap `v1`'))).not.toContain('--prune');
    await app.commit([configMap('v2'), reading('v2')]);
    await advised(app, '--prune');
    await app.sync({ prune: true });
    await app.healthy();
  });

  test('can be confirmed where the sync replaces the pods only afterwards', async () => {
    const app = await deployed([mustConfirm(configMap('v1')), reading('v1')], { prune: true });
    await app.commit([configMap('v2'), reading('v2')]);
    const advice = adviceOf(await advised(app, 'confirm-deletion'));
    expect(advice).toContain('Deployment `web` can do without ConfigMap `v1`');
    const confirmed = { 'argocd.argoproj.io/deletion-approved': new Date(Date.now() + 1000).toISOString() };
    await app.patch({ metadata: { annotations: confirmed } });
    await app.healthy();
  });
});

describe.concurrent('a mounted PersistentVolumeClaim', () => {
  test('that is back in Git is not confirmed away by the sync that still waits', async () => {
    const manifests = [mustConfirm(claim('data')), mounting('data')];
    const app = await deployed(manifests, { prune: true });
    await app.commit([mounting('data')]);
    await advised(app, 'Put PersistentVolumeClaim `data` back in Git');
    await app.commit(manifests);
    expect(adviceOf(await advised(app, 'terminate-op'))).not.toContain('confirm-deletion');
    await app.patch({ status: { operationState: { phase: 'Terminating' } } });
    await app.healthy();
    expect((await claimOf(app)).metadata.deletionTimestamp).toBeUndefined();
    expect((await diagnose(app)).verdict).toBe('healthy');
  });

  test('that was pruned comes back with its volume, and so does another of the same pod', async () => {
    const names = ['data', 'journal'];
    const app = await deployed([...names.map((name) => claim(name)), mounting(...names)], { prune: true });
    const claims = () => Promise.all(names.map((name) => claimOf(app, name)));
    const volumes = (await claims()).map(({ spec }) => spec.volumeName);
    await app.commit([mounting(...names)]);
    const [keep, inGit, free] = (await advised(app, 'First, keep volumes')).fixes as ManualFix[];
    expect((await diagnose(app)).findings).toHaveLength(1);

    await shell(keep?.command);
    const restored = names.map((name, index) => claim(name, { volumeName: volumes[index] }));
    for (const { metadata, spec } of restored)
      expect(inGit?.snippet).toContain(`# ${metadata.name}\nspec:\n  volumeName: ${spec.volumeName}`);
    await app.commit([...restored, mounting(...names)]);
    await lab.kubectl('delete', 'pods', '--all', '--namespace', app.target);
    for (const name of volumes) {
      const phase = async () => (await lab.kube.get({ kind: 'PersistentVolume', name })).status.phase;
      await waitFor('the volume to be Released', async () => (await phase()) === 'Released');
    }
    await shell(free?.command);
    await app.sync();
    await app.healthy();
    expect(await claims()).toMatchObject(
      volumes.map((volumeName) => ({ spec: { volumeName }, status: { phase: 'Bound' } })),
    );
  });
});

test.concurrent('a Deployment is kept while its renamed successor fails, and the patch undoes the whole rename', async () => {
  const app = await deployed([deployment('web'), service('web')], true);
  await app.commit([deployment('web-v2', { tag: '2-missing' }), service('web', { selector: { app: 'web-v2' } })]);
  expect(adviceOf(await advised(app, 'The pods of Deployment `web` still work'))).not.toContain('--prune');
  const patchOf = async () => (await diagnose(app)).findings[0]?.fixes.find(({ patch }) => patch)?.patch;
  const file = join(lab.scratch(), 'fix.patch');
  writeFileSync(file, await waitFor('a patch', patchOf, { everyMs: 2000 }));
  await app.repo.git('apply', '--unidiff-zero', file);
  await app.commit({}, 'Follow the advice');

  await advised(app, '--prune');
  await app.sync({ prune: true });
  await app.healthy();
  expect((await diagnose(app)).verdict).toBe('healthy');
});
