import { describe, expect, test } from 'vitest';
import { adviceOf, buttonsOf, examine, expectCause, expectNoFinding, operation } from '../../kit/index.js';
import { ownedBy, pod, READY, replicaSet, resourceOf, workload } from '../../kit/objects.js';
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
    expect(advice).toContain(`no pod of ${kind} \`web\` could start`);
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
