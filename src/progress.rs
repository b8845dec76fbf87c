//! A progress bar for work that may take long. It appears after a second, and only on a terminal.

use std::{
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner than this shows no bar.
const DELAY: Duration = Duration::from_secs(1);
const REDRAW_EVERY: Duration = Duration::from_millis(120);

const WITH_TOTAL: &str = "{spinner} {msg} [{bar:30}] {human_pos}/{human_len}";
const WITHOUT_TOTAL: &str = "{spinner} {msg}";

/// Where work reports how far it has come. Clones report to the same bar. By default there is none.
#[derive(Clone, Debug, Default)]
pub struct Progress(Option<Arc<ProgressBar>>);

impl Progress {
    /// Runs `work` with a bar on the standard error, and clears the bar afterwards.
    pub fn show_during<T>(work: impl FnOnce(&Self) -> T) -> T {
        let bar = Arc::new(ProgressBar::hidden());
        let progress = Self(Some(bar.clone()));
        progress.begin("Starting");
        let (running, ended) = mpsc::channel::<()>();
        let result = thread::scope(|scope| {
            let bar = &bar;
            scope.spawn(move || {
                if ended.recv_timeout(DELAY) == Err(RecvTimeoutError::Timeout) {
                    // indicatif draws nothing if this is not a terminal.
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(REDRAW_EVERY);
                }
            });
            let result = work(&progress);
            drop(running);
            result
        });
        bar.finish_and_clear();
        result
    }

    /// Begins a step whose length is not known.
    pub fn begin(&self, step: &str) {
        self.show(step, WITHOUT_TOTAL, 0, 0);
    }

    /// Says that `done` of a step's `total` parts are done.
    pub fn set(&self, step: &str, done: usize, total: usize) {
        self.show(step, WITH_TOTAL, done, total);
    }

    /// Says that one more part of the present step is done.
    pub fn advance(&self) {
        if let Some(bar) = &self.0 {
            bar.inc(1);
        }
    }

    /// Takes the bar off the terminal while `print` writes there.
    pub fn suspend(&self, print: impl FnOnce()) {
        match &self.0 {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    fn show(&self, step: &str, template: &str, done: usize, total: usize) {
        let Some(bar) = &self.0 else { return };
        let style = ProgressStyle::with_template(template).expect("both templates are valid");
        bar.set_style(style.progress_chars("=> "));
        bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        bar.set_message(step.to_owned());
    }
}
