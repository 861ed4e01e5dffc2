import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { redisKey } from '../../dist/store/store.js';
import { Bot } from '../../test/support/bot.js';
import type { Valkey } from '../../test/support/valkey.js';
import { type Lab, waitFor } from '../../test/support/lab/index.js';
import type { SlackStandIn } from '../../test/support/slack/index.js';
import { askInSlack, HEAP_LIMIT, peakMemory, runCli } from './processes.js';
import { diagnoserFor, openRecorder } from './reads.js';
import { note, progress, report } from './report.js';
import { runbookFor } from './runbook.js';
import { copyFleet, type Fault, largeApp, ordinaryApp, tenFaults } from './scenarios.js';
import { median, ms, percentile, repeat, timed, times } from './stats.js';

const FLEET = { small: 50, large: 5000, alerts: 1000 };
const LARGE_APP = { resources: 2000, pods: 500 };
const ROUNDS = 10;
const WARM_UP_ROUNDS = 10;
const SETTLE = 15_000;
const SLOW = { timeoutMs: 600_000, everyMs: 500 };

export async function measureCommands(
  lab: Lab,
  slack: SlackStandIn,
  valkey: Valkey,
  cleanUps: (() => unknown)[],
): Promise<void> {
  const account = await lab.botAccount({ patch: true, audited: false });
  const env = {
    KUBECONFIG: account.kubeconfig,
    REDIS_URL: valkey.url,
    NODE_OPTIONS: HEAP_LIMIT,
    SWEEP_SECONDS: '86400',
    // The backlog below must come from the webhooks alone.
    WATCH: 'false',
    RECHECK_SECONDS: undefined,
  };
  const bot = new Bot(slack, { env });
  const direct = diagnoserFor(account.kubeconfig);
  const recorder = await openRecorder(lab, account);
  cleanUps.push(() => bot.dispose(), direct.close, recorder.close);
  await bot.start();
  await bot.waitForLog('swept');

  progress('breaking ten apps');
  const [faults, ordinary, namespace] = await Promise.all([
    tenFaults(lab),
    ordinaryApp(lab),
    lab.appNamespace({ watched: false }),
  ]);
  const smallFleet = await copyFleet(lab, ordinary, namespace, 'first', FLEET.small - faults.length - 1);
  const runbook = await runbookFor(lab);
  const eachFault = <T>(rounds: number, work: (fault: Fault) => Promise<T>) =>
    repeat(rounds * faults.length, (index) => work(faults[index % faults.length] as Fault));
  const ask = (fault: Fault) => askInSlack(slack, fault);
  const diagnose = ({ app }: Fault) => timed(() => direct.diagnose(app.name));
  const countRequests = async () => (await eachFault(1, ({ app }) => recorder.record(app.name))).flat(2).length;
  await sleep(SETTLE);
  await eachFault(WARM_UP_ROUNDS, async (fault) => [await ask(fault), await diagnose(fault)]);

  progress('timing commands against the runbook');
  await runbook(ordinary);
  const rounds = await eachFault(1, async (fault) => ({
    manual: await runbook(fault.app),
    cli: (await runCli(account.kubeconfig, fault)).time,
    asks: await eachFault(1, ask),
  }));
  const baseline = median(rounds.map(({ manual }) => manual));
  const asks = rounds.flatMap((round) => round.asks);
  const [typical, slow, cli] = [median(asks), percentile(asks, 0.95), median(rounds.map((round) => round.cli))];
  note('The runbook', ms(baseline));
  report(
    'Command to thread, median',
    `${ms(typical)}, ${times(baseline / typical)} faster`,
    '25×',
    baseline / typical >= 25,
  );
  report(
    'Command to thread, 95th percentile',
    `${ms(slow)}, ${times(baseline / slow)} faster`,
    '8×',
    baseline / slow >= 8,
  );
  report('diagnose, whole process', `${ms(cli)}, ${times(baseline / cli)} faster`, '3×', baseline / cli >= 3);

  const pairs = await eachFault(1, async (fault) => {
    const recorded = await recorder.record(fault.app.name);
    const samples = await repeat(
      ROUNDS * 2,
      async () => [await diagnose(fault), await timed(() => recorder.replay(recorded))] as const,
    );
    return { own: median(samples.map(([own]) => own)), bare: median(samples.map(([, bare]) => bare)) };
  });
  const [own, bare] = [median(pairs.map((pair) => pair.own)), median(pairs.map((pair) => pair.bare))];
  note('Reading and diagnosing, against a bare replay', `${ms(own)} against ${ms(bare)}, ${times(own / bare)}`);

  const few = { time: median(await eachFault(ROUNDS * 3, diagnose)), requests: await countRequests() };
  progress(`adding Applications up to ${FLEET.large}`);
  const crashing = (faults[1] as Fault).app;
  const alerting = await copyFleet(lab, crashing, namespace, 'broken', FLEET.alerts);
  await copyFleet(
    lab,
    ordinary,
    namespace,
    'healthy',
    FLEET.large - FLEET.alerts - smallFleet.length - faults.length - 1,
  );
  await sleep(SETTLE);
  const many = { time: median(await eachFault(ROUNDS * 3, diagnose)), requests: await countRequests() };
  report(
    `A diagnosis among ${FLEET.large} apps, against ${FLEET.small}`,
    `${ms(many.time)} against ${ms(few.time)}, ${times(many.time / few.time)}; ${many.requests} requests against ${few.requests} for the ten`,
    'the same requests',
    many.requests === few.requests,
  );

  progress(`sending ${FLEET.alerts} alerts`);
  const idle = median(await eachFault(ROUNDS, ask));
  const backlog = () => bot.metric('argo_doctor_jobs_waiting', { queue: 'alerts-default' });
  const limit = pLimit(16);
  await Promise.all(alerting.map((name) => limit(() => bot.alert(name, namespace))));
  const queued = await backlog();
  const busy = median(await eachFault(ROUNDS, ask));
  const left = await backlog();
  note(
    'A command in a backlog, against idle',
    `${ms(busy)} against ${ms(idle)}, ${times(busy / idle)}, while it fell from ${queued} to ${left}`,
  );
  await waitFor('the backlog to end', () => bot.logged('observed', { reason: 'webhook' }).length >= FLEET.alerts, SLOW);

  progress('sweeping');
  const sweep = await timed(async () => {
    await valkey.client.del(redisKey('sweep-turn', 'default'));
    await waitFor('the sweep', () => bot.logged('swept').some(({ apps }) => Number(apps) >= FLEET.large), {
      ...SLOW,
      everyMs: 50,
    });
  });
  note(`A sweep of ${FLEET.large} apps`, ms(sweep));
  await slack.waitForEphemeral(slack.member, { after: await slack.member.command('status'), text: 'need attention' });

  progress('deploying two large apps');
  // The bot is paused meanwhile, so that its rechecks of a thousand incidents disturb neither Argo CD nor the timing.
  process.kill(bot.pid as number, 'SIGSTOP');
  const sizes = await repeat(2, async (index) => {
    const share = index ? 1 : 0.1;
    return {
      rule: 'workload.crash-loop',
      app: await largeApp(lab, LARGE_APP.resources * share, LARGE_APP.pods * share),
    };
  });
  await sleep(SETTLE);
  const [tenth, whole] = await repeat(2, async (index) => {
    const fault = sizes[index] as Fault;
    const requests = (await recorder.record(fault.app.name)).flat().length;
    return {
      requests,
      time: median(await repeat(ROUNDS, () => diagnose(fault))),
      memory: (await runCli(account.kubeconfig, fault)).memory,
    };
  });
  report(
    `${LARGE_APP.resources} resources and ${LARGE_APP.pods} failing pods, against a tenth`,
    `${ms(whole.time)} against ${ms(tenth.time)}, ${times(whole.time / tenth.time)}; ${whole.memory.toFixed(0)} MB against ${tenth.memory.toFixed(0)} MB; ${whole.requests} requests`,
    '10× the time and memory, 60 requests',
    whole.time <= 10 * tenth.time && whole.memory <= 10 * tenth.memory && whole.requests <= 60,
  );

  process.kill(bot.pid as number, 'SIGCONT');
  slack.transport.dropSockets();
  await waitFor('the bot to be back in Slack', () => ask(sizes[1] as Fault));
  await repeat(5, () => ask(sizes[1] as Fault));
  const peak = peakMemory(bot);
  report('Peak memory of the bot through all this', `${peak.toFixed(0)} MB`, '300 MB', peak <= 300);

  progress('stopping while Redis and Slack hang');
  slack.faults.hang('*', { times: Infinity });
  valkey.freeze();
  const refusal = median(await repeat(3, () => timed(() => bot.webhook({ app: ordinary.name }))));
  report('A webhook is refused while Redis hangs', ms(refusal), '1 s', refusal < 1000);
  const shutdown = await timed(() => bot.stop());
  report('Shutdown while Redis and Slack hang', ms(shutdown), '30 s', shutdown < 30_000);
}
