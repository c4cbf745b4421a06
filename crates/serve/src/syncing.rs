//! Holding answers back until their requests are on the disk. All that wait share one sync.

use std::io;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use journal::Syncer;

use crate::answer::Answer;

/// Sends an answer to its client.
pub(crate) type Deliver = Box<dyn FnOnce(Answer) + Send>;

pub(crate) struct Promise {
    pub(crate) syncer: Syncer,
    pub(crate) answer: Answer,
    pub(crate) deliver: Deliver,
}

/// The thread ends with the sender, or at a failure, after which no sync could be trusted.
pub(crate) fn start() -> (Sender<Promise>, JoinHandle<io::Result<()>>) {
    let (sender, promises) = channel();
    (sender, std::thread::spawn(move || keep(&promises)))
}

fn keep(promises: &Receiver<Promise>) -> io::Result<()> {
    let mut group = Vec::new();
    while let Ok(first) = promises.recv() {
        group.push(first);
        group.extend(promises.try_iter());
        // An earlier file of the log was synced before the next began.
        group.last().map_or(Ok(()), |last| last.syncer.sync())?;
        group.drain(..).for_each(|promise| (promise.deliver)(promise.answer));
    }
    Ok(())
}
