import { describe, expect, test } from 'vitest';
import { adviceOf, buttonsOf, examine, expectCause, expectNoFinding, operation } from '../../kit/index.js';
import { ownedBy, pod, READY, replicaSet, resourceOf, UNREADY, workload } from '../../kit/objects.js';
import { entry, gone, outOfSync } from '../../kit/syncs.js';

const kept = entry('flags', { status: 'Synced' });

test('a prune that waits for confirmation gets the command, and no button', async () => {
  const diagnosis = await examine(
    outOfSync(
      {},
      {
        resources: [gone, kept],
        operationState: operation('Running', 'Waiting for pruning confirmation of v1/ConfigMap/old'),
      },
    ),
  );
  expect(adviceOf(expectCause(diagnosis, 'sync.prune-needed', '`old`', 'confirm'))).toContain(
    'argocd app confirm-deletion',
  );
  expect(buttonsOf(diagnosis)).toEqual([]);
});

test('a live hook is not among it', async () => {
  expect(
    expectCause(
      await examine(
        outOfSync({}, { resources: [gone, kept, entry('migrate', { requiresPruning: true, hook: true })] }),
      ),
      'sync.prune-needed',
    ).cause,
  ).not.toContain('migrate');
});

test('an app with something else to apply needs more than a prune', async () => {
  const diagnosis = await examine(outOfSync({}, { resources: [gone, entry('flags')] }));
  expectNoFinding(diagnosis, 'sync.prune-needed');
});

describe('the advice depends on who needs the object', () => {
  const reading = (name: string) => ({
    containers: [{ name: 'app', image: 'web:1', envFrom: [{ configMapRef: { name } }] }],
  });

  async function adviceFor(objects, resource = {}, status = {}) {
    const own = resourceOf(objects[0], { status: 'Synced', ...resource });
    const diagnosis = await examine(outOfSync({}, { resources: [gone, kept, own], ...status }), { objects });
    return adviceOf(diagnosis.findings.find(({ rule }) => rule === 'sync.prune-needed'));
  }

  test.for([
    ['Deployment', 1],
    ['Deployment', 0],
    ['CronJob', 0],
  ] as const)('a %s with %i pods whose template reads it', async ([kind, pods]) => {
    const advice = await adviceFor(workload(kind, 'web', { state: READY, pods, podSpec: reading('old') }));
    expect(advice).toContain('Put ConfigMap `old` back in Git');
    expect(advice).toContain(`the pods of ${kind} \`web\` need it to start`);
    expect(advice).not.toContain('--prune');
  });

  test('an old pod of an unfinished rollout', async () => {
    const objects = workload('Deployment', 'web', { state: READY, podSpec: reading('new') });
    const earlier = replicaSet(objects[0], 1);
    const old = pod(
      'web-old',
      { state: READY, podSpec: reading('old') },
      { ...ownedBy(earlier), labels: { app: 'web' } },
    );
    const advice = await adviceFor([...objects, earlier, old]);
    expect(advice).toContain('Pods of Deployment `web` still use ConfigMap `old`');
    expect(advice).not.toContain('--prune');
  });

  test.for([
    ['its template', {}],
    ['only its pods, from their ServiceAccount', { template: { spec: reading('new') } }],
  ] as const)('a workload with a pull Secret in %s', async ([, spec]) => {
    const podSpec = { ...reading('new'), imagePullSecrets: [{ name: 'registry' }] };
    const objects = workload('Deployment', 'web', { state: READY, podSpec, spec });
    const secret = entry('registry', { kind: 'Secret', requiresPruning: true });
    const advice = await adviceFor(objects, {}, { resources: [secret, resourceOf(objects[0], { status: 'Synced' })] });
    expect(advice).toContain('Put Secret `registry` back in Git');
  });

  test('the pods of a StatefulSet that nothing replaces', async () => {
    const spec = { updateStrategy: { type: 'OnDelete' }, template: { spec: reading('new') } };
    const advice = await adviceFor(workload('StatefulSet', 'db', { state: READY, podSpec: reading('old'), spec }));
    expect(advice).toContain('Delete the pods of StatefulSet `db`, one at a time');
    expect(advice).not.toContain('--prune');
  });

  test.for([
    [UNREADY, false],
    [READY, true],
  ] as const)('the users of a renamed Deployment, until its successor is ready (%#)', async ([state, isGiven]) => {
    const [old, next] = [workload('Deployment', 'web', { state: READY }), workload('Deployment', 'web-v2', { state })];
    const resources = [
      resourceOf(old[0], { status: 'OutOfSync', requiresPruning: true }),
      resourceOf(next[0], { status: 'Synced' }),
    ];
    const advice = await adviceFor([...old, ...next], {}, { resources });
    expect(advice.includes('--prune')).toBe(isGiven);
    expect(advice.includes('The pods of Deployment `web` still work')).toBe(!isGiven);
  });

  test('a workload that the sync applies only after the confirmation', async () => {
    const operationState = operation('Running', 'Waiting for pruning confirmation of v1/ConfigMap/old');
    const objects = workload('Deployment', 'web', { state: READY, podSpec: reading('old') });
    const advice = await adviceFor(objects, { status: 'OutOfSync' }, { operationState });
    expect(advice).toContain('First check that in Git, Deployment `web` can do without ConfigMap `old`');
    expect(advice).toContain('confirm-deletion');
  });

  test.for([
    ['the pods read another', 'Deployment', 'new', 1, {}],
    ['the pods that read it are pruned too', 'Deployment', 'old', 1, { status: 'OutOfSync', requiresPruning: true }],
    ['the Job that read it has no pod left', 'Job', 'old', 0, {}],
  ] as const)('nobody, as %s', async ([, kind, name, pods, resource]) => {
    const advice = await adviceFor(workload(kind, 'web', { state: READY, pods, podSpec: reading(name) }), resource);
    expect(advice).toContain('--prune');
    expect(advice).not.toContain('`web`');
  });
});

test.for([
  ['ConfigMap', false],
  ['PersistentVolumeClaim', true],
] as const)('the prune of a %s warns of lost data: %s', async ([kind, warns]) => {
  const resources = [entry('old', { kind, requiresPruning: true }), kept];
  const finding = expectCause(await examine(outOfSync({}, { resources })), 'sync.prune-needed');
  expect(adviceOf(finding).includes('The data of')).toBe(warns);
});
