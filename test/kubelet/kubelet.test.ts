import { rmSync } from 'node:fs';
import pLimit from 'p-limit';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { isWrite, readAudit, violations } from '../support/lab/client/audit.js';
import { type App, connectLab, type Manifest, waitFor } from '../support/lab/index.js';
import { Host } from '../support/lab/server/host.js';
import { type Message, startSlack } from '../support/slack/index.js';
import { isReady, SLOW, startGuest } from './guest.js';
import { expose, requireOwnNamespace } from './network.js';
import { FAILING, type FailingProgram, healthyWeb, memoryLimit, REPORTS_CHART } from './programs.js';
import { Records } from './records.js';
import { BOT_USER, botLog, inBot, installChart, releasePods, waitForRelease } from './release.js';

requireOwnNamespace();
const lab = connectLab();
const host = new Host(lab.state.path);
const slack = await startSlack();
const records = new Records(lab, host, slack);
const PATIENT = { timeout: SLOW.timeoutMs };

const earlyApps = new Map<FailingProgram, App>();
let reports: App;
let shop: App;
let incident: Message;
let hasFailed = false;

const podsOf = ({ target }: App) => lab.kube.list({ kind: 'Pod', namespace: target });

/** The app is Healthy, with this many Ready pods and no other, and each is as `holds` wants it. */
async function settled(app: App, replicas: number, holds: (pod: Manifest) => unknown = () => true): Promise<void> {
  const isSettled = async () => {
    const pods = await podsOf(app);
    return pods.length === replicas && pods.every((pod) => isReady(pod) && holds(pod));
  };
  await waitFor(`the pods of ${app.name}`, isSettled, SLOW);
  await app.until('Healthy', ({ status }) => status?.health?.status === 'Healthy', SLOW);
}

const hasLimit = (memory: string) => (pod: Manifest) => pod.spec.containers[0].resources.limits.memory === memory;

async function deploy({ manifests }: FailingProgram): Promise<App> {
  const app = await lab.app('failing', { manifests, automated: true });
  const hasSandbox = async () => (await podsOf(app)).some(({ status }) => status.podIP);
  await waitFor(`a pod of ${app.name}`, hasSandbox, SLOW);
  return app;
}

beforeAll(async () => {
  records.step(`the records of this run are in ${records.folder}`);
  slack.url = await expose(host, slack.url);
  const repo = await lab.repo(REPORTS_CHART, 'reports');
  const repoURL = await expose(host, repo.url);
  await startGuest(host, lab.kube);
  records.step('the guest is a Ready node');
  await installChart(lab, slack, [repoURL]);
  await waitForRelease(lab);
  records.step('the bot and Valkey are Ready');
  reports = await lab.app('reports', { repo, automated: true, spec: { source: { repoURL } } });
  shop = await lab.app('shop', { manifests: healthyWeb('1', 1), automated: true });
  for (const program of Object.values(FAILING)) if (program.startsEarly) earlyApps.set(program, await deploy(program));
  await Promise.all([settled(reports, 1), settled(shop, 1)]);
});

afterEach(({ task }) => {
  hasFailed ||= task.result?.state === 'fail';
  records.step(task.name);
});

afterAll(async () => {
  records.save();
  await Promise.all([host.stop(), slack.stop(), lab.kube.close()]);
  if (shop && !hasFailed && !process.env.KEEP_RECORDS) rmSync(records.folder, { recursive: true });
});

test("the bot runs as the chart's user, on a read-only file system and under its memory limit", async () => {
  const command = 'id -u; cat /sys/fs/cgroup/memory.max; grep " / " /proc/mounts; grep CapEff /proc/1/status';
  const [user, memory, root, capabilities] = (await inBot(lab, command)).split('\n');
  expect.soft(user).toBe('1000');
  expect.soft(Number(memory)).toBe(512 * 2 ** 20);
  expect.soft(root).toMatch(/^overlay \/ overlay ro,/);
  expect.soft(capabilities).toMatch(/^CapEff:\s+0+$/);
});

test('`check` passes in the pod', async () => {
  expect(await inBot(lab, 'argo-doctor check')).toMatch(/helm[^]*kustomize/i);
});

describe.concurrent('two apps change', () => {
  test('a lower memory limit kills the program, the thread names the commit, and a click heals it', async ({
    expect,
  }) => {
    const guilty = await reports.repo.commit(memoryLimit('48Mi'), 'Right-size the memory');
    await reports.commit({ 'README.md': 'Nightly reports.\n' }, 'Add a README');

    incident = await slack.waitForThread({ text: [reports.name, 'workload.oom-killed'] }, PATIENT);
    records.step('the thread is open');
    await slack.waitForMessage({ thread: incident, text: [guilty.slice(0, 7), /rendered/i] }, PATIENT);
    records.step('the thread names the commit');
    for (const words of ['Right-size the memory', 'values.yaml', '256Mi', '48Mi'])
      expect.soft(incident.threadText).toContain(words);
    expect.soft(incident.threadText).not.toContain('Add a README');

    const offer = await slack.waitForMessage({ thread: incident, button: 'approve:pause-rollback' }, PATIENT);
    await slack.approver.click(offer, 'approve:pause-rollback');
    await settled(reports, 1, hasLimit('256Mi'));
    await slack.waitFor('the message to show the pause', () => /working.*paused/.test(incident.plain), PATIENT);
  });

  test('a healthy app is rolled out, restarted and scaled', async ({ expect }) => {
    await shop.commit(healthyWeb('2', 1));
    await settled(shop, 1, (pod) => pod.spec.containers[0].env[0].value === '2');
    await lab.kubectl('rollout', 'restart', 'deployment/web', '--namespace', shop.target);
    await settled(shop, 1, (pod) => pod.metadata.annotations?.['kubectl.kubernetes.io/restartedAt']);
    for (const replicas of [2, 1]) {
      await shop.commit(healthyWeb('2', replicas));
      await settled(shop, replicas);
    }
    expect(slack.threads({ text: shop.name })).toEqual([]);
  });
});

test('a fix in Git and a click on resume end the incident', async () => {
  await reports.commit(memoryLimit('192Mi'), 'Give the reports their memory back');
  const offer = await slack.waitForMessage({ thread: incident, button: 'approve:resume' }, PATIENT);
  await slack.approver.click(offer, 'approve:resume');
  await settled(reports, 1, hasLimit('192Mi'));
  await slack.waitFor('the incident to end', () => /resolved/i.test(incident.plain), PATIENT);
  expect((await reports.get()).spec?.syncPolicy?.automated).toEqual({});
});

describe.concurrent('a program fails', () => {
  // Ten pods that start at once would make the runtime time out.
  const inTurn = pLimit(2);

  test.for(Object.entries(FAILING))('a thread says why when %s', async ([, program], { expect }) => {
    const app = earlyApps.get(program) ?? (await inTurn(() => deploy(program)));
    // In bold, as the title has it: a thread may also name other apps whose image has failed.
    const name = `*${app.name}*`;
    const thread = await slack.waitForThread({ text: [name, program.rule, program.says] }, PATIENT);
    expect(slack.threads({ text: name })).toEqual([thread]);
  });
});

describe('at the end', () => {
  test('the healthy app has been looked at, and has no thread', async () => {
    const observed = (await botLog(lab)).split('\n').filter((line) => line.includes('observed'));
    expect.soft(observed.join('\n')).toContain(shop.name);
    expect.soft(slack.messages({ text: shop.name }).map(String)).toEqual([]);
  });

  test('`audit` in the pod has the two writes', async () => {
    const lines = (await inBot(lab, `argo-doctor audit --app ${reports.name}`)).split('\n');
    expect(lines.filter((line) => JSON.parse(line).event === 'written')).toHaveLength(2);
  });

  test('neither the bot nor Valkey has been restarted', async () => {
    const restarts = (await releasePods(lab)).map(({ status }) => status.containerStatuses[0].restartCount);
    expect(restarts).toEqual([0, 0]);
    const peak = Number(await inBot(lab, 'cat /sys/fs/cgroup/memory.peak'));
    records.step(`the bot's container has used ${Math.round(peak / 2 ** 20)} MB at most, with its page cache`);
  });

  test("the pod's own token has read no Secret, and made one write for each click", async () => {
    const requests = await readAudit(lab.kube, [BOT_USER]);
    const approved = `${reports.namespace}/${reports.name}`;
    expect.soft(violations(requests, [{ user: BOT_USER }, { approved }])).toEqual([]);
    expect.soft(requests.filter((request) => isWrite(request) && request.code === 200)).toHaveLength(2);
    expect.soft(slack.violations).toEqual([]);
  });
});
