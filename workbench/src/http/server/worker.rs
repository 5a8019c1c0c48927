//! Judging takes many times a request's size in memory, and an allocator keeps what a thread has
//! freed. So all requests but the smallest are judged on one thread.

use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use super::{Handler, Reply};
use crate::http::wire::Request;

const SMALL_BYTES: usize = 4 << 10;

pub(super) struct Worker<H> {
    handler: Arc<H>,
    jobs: Sender<(Request, Sender<Reply>)>,
}

impl<H: Handler> Worker<H> {
    pub fn around(handler: H) -> Self {
        let (handler, (jobs, waiting)) = (Arc::new(handler), channel::<(_, Sender<_>)>());
        let own = Arc::clone(&handler);
        std::thread::spawn(move || {
            for (request, reply) in waiting {
                _ = crate::support::panics::catch(|| own.answer(request)).map(|it| reply.send(it));
            }
        });
        Self { handler, jobs }
    }
}

impl<H: Handler> Handler for Worker<H> {
    fn answer(&self, request: Request) -> Reply {
        let fields = request.headers.iter().chain(&request.trailers);
        let fields: usize = fields.map(|(name, value)| name.len() + value.len()).sum();
        if request.target.len() + fields + request.body.len() <= SMALL_BYTES {
            return self.handler.answer(request);
        }
        let (reply, answered) = channel();
        _ = self.jobs.send((request, reply));
        answered.recv().unwrap_or_else(|_| Reply::error(500, "it could not be judged"))
    }

    fn turned_away(&self, why: &str) {
        self.handler.turned_away(why);
    }
}
