//! A simulated worker process. Its jobs are run for real, but it only pretends to loop.

use croupier_engine::{
    dealer::Input,
    pool::{Exit, Order, WorkerId},
    worker::{
        protocol::{Cause, Frames, Job, Report, Said, Task},
        runner::Runner,
    },
};
use croupier_proto::{link::call::Request, time::Millis};

use crate::{
    engine::{self, Life},
    game::FATAL_BID,
    world::{self, World},
};

pub enum Event {
    Jobs(Vec<u8>),
    Dies(Cause),
}

pub struct Worker {
    runner: Runner,
    jobs: Frames,
    is_looping: bool,
    /// When what was last written to it, or by it, arrives.
    last_arrival: Millis,
}

fn is_fatal(job: &Job) -> bool {
    let Some(Task::Call(call)) = &job.task else {
        return false;
    };
    matches!(&call.request, Some(Request::PlayerMove(made)) if made.keys.ends_with(&[FATAL_BID.into()]))
}

/// A move that is refused never reaches the game's loop.
fn has_step(report: &[u8]) -> bool {
    let mut frames = Frames::default();
    frames.push(report.to_vec());
    let said = frames
        .pop::<Report>()
        .unwrap()
        .and_then(|report| report.said);
    matches!(said, Some(Said::Done(done)) if done.step.is_some())
}

impl World {
    pub fn order_worker(&mut self, life: Life, id: WorkerId, order: Order) {
        let process = self.process(life).expect("it gives the order");
        match order {
            Order::Start { .. } => {
                let worker = Worker {
                    runner: Runner::new(process.release.catalog()),
                    jobs: Frames::default(),
                    is_looping: false,
                    last_arrival: 0,
                };
                process.workers.insert(id, worker);
            }
            Order::Write(bytes) => {
                self.pipe(life, id, engine::Event::Worker(id, Event::Jobs(bytes)))
            }
            Order::Stop => drop(process.workers.remove(&id)),
        }
    }

    fn worker(&mut self, life: Life, id: WorkerId) -> Option<&mut Worker> {
        self.process(life)?.workers.get_mut(&id)
    }

    fn pipe(&mut self, life: Life, id: WorkerId, event: engine::Event) {
        let soon = self.arrival(0);
        if let Some(worker) = self.worker(life, id) {
            worker.last_arrival = worker.last_arrival.max(soon);
            let arrival = worker.last_arrival;
            self.at(arrival, world::Event::Engine(life, event));
        }
    }

    pub fn at_worker(&mut self, life: Life, id: WorkerId, event: Event) {
        let Some(worker) = self.worker(life, id) else {
            return;
        };
        let bytes = match event {
            Event::Jobs(bytes) => bytes,
            Event::Dies(cause) => {
                let detail = "simulated".to_owned();
                let exit = Input::WorkerExited(id, Exit::Died { cause, detail });
                self.pipe(life, id, engine::Event::Dealer(exit));
                return self.order_worker(life, id, Order::Stop);
            }
        };
        worker.jobs.push(bytes);
        let (mut sent, mut unsent, mut dies_after) = (Vec::new(), Vec::new(), None);
        while !worker.is_looping
            && let Some(job) = worker.jobs.pop::<Job>().unwrap()
        {
            let (terms, is_fatal, mut report) = (job.terms, is_fatal(&job), Vec::new());
            worker
                .runner
                .run(job, &mut report, &mut |out| unsent.append(out));
            if is_fatal && has_step(&report) {
                (worker.is_looping, dies_after) = (true, Some(Millis::from(terms.cpu_ms)));
                unsent.clear();
                break;
            }
            unsent.append(&mut report);
            if terms.traced {
                sent.append(&mut unsent);
            }
        }
        sent.append(&mut unsent);
        if !sent.is_empty() {
            self.pipe(
                life,
                id,
                engine::Event::Dealer(Input::WorkerOutput(id, sent)),
            );
        }
        if let Some(budget) = dies_after {
            let death = engine::Event::Worker(id, Event::Dies(Cause::Cpu));
            self.after(budget..budget + 40, world::Event::Engine(life, death));
        }
    }
}
