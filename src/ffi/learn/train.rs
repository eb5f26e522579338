//! Training, with the caller's threads and progress callback.

use core::mem::offset_of;
use core::{ffi::c_void, ops::ControlFlow, ptr};

use super::examples::labelmeter_examples;
use crate::ErrorKind::SizeOverflow;
use crate::Result;
use crate::config::error::require;
use crate::ffi::checked::{Growable, buffer, known, output, pinned, zeroed};
use crate::ffi::status::{labelmeter_fault, labelmeter_status, status, status_with_fault};
use crate::learn::{
    Executor, Job, Kernel, Learner, Options, Rule, Scaling, Trainer, prototypes_size,
};

/// Does job `index` of `jobs`, on any thread.
pub type labelmeter_job = Option<unsafe extern "C" fn(jobs: *mut c_void, index: usize)>;

/// A learner and its parameters. A learner ignores the options that do not name it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct labelmeter_train_options {
    /// Set by labelmeter_train_options_init.
    pub size: usize,
    /// A LABELMETER_LEARNER_*. The default is SMLC.
    pub learner: u32,
    /// A LABELMETER_SCALING_*.
    pub scaling: u32,
    /// A LABELMETER_KERNEL_*, for SMLC (any but linear), Rank-SVM and kernel ridge.
    pub kernel: u32,
    /// A LABELMETER_RULE_*, for both kinds of SMLC.
    pub rule: u32,
    /// For the RBF and Laplacian kernels. With 0, the default, SMLC, kernel ridge and prototypes
    /// tune it by leave-one-out, and Rank-SVM takes 0.5.
    pub gamma: f32,
    /// For the polynomial kernel. With 0, the default, SMLC tunes it and the others take 2.
    pub degree: u32,
    /// The polynomial kernel's constant; not negative. The default is 1.
    pub coef0: f32,
    /// The penalty. With 0, the default, kernel ridge and prototypes tune it, and logistic
    /// regression, for which it is 1 / C, takes 1.
    pub lambda: f32,
    /// ML-kNN's k; positive, and below the number of rows. The default is 10.
    pub neighbours: usize,
    /// ML-kNN's s; positive. The default is 1.
    pub smoothing: f32,
    /// Rank-SVM's C; positive. The default is 8.
    pub cost: f32,
    /// Rank-SVM stops at this duality gap, as a share of its objective. The default is 0.01.
    pub tolerance: f32,
    /// Rank-SVM stops after this many passes over the rows, and logistic regression after this many
    /// Newton steps; positive. The default is 1000.
    pub max_epochs: u32,
    /// The most bytes of workspace in which Rank-SVM keeps kernel values; it computes the rest again
    /// in each epoch. It never changes the model. The default is 1 GiB.
    pub cache_size: usize,
    /// How many jobs `run` gets at a time, at most 64. It enlarges the workspace and never changes
    /// the model. The default is 1.
    pub threads: usize,
    /// Handed to both callbacks. They are called on the thread that trains, and must return.
    pub context: *mut c_void,
    /// Unless NULL: calls job(jobs, i) once for each i below `count`, in any order or all at once,
    /// and returns when all of those calls have.
    pub run: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            job: labelmeter_job,
            jobs: *mut c_void,
            count: usize,
        ),
    >,
    /// Unless NULL: hears what share of the training is done, often and in ascending order up to 1.
    /// A result other than 0 ends the training with LABELMETER_ERROR_CANCELLED.
    pub progress: Option<unsafe extern "C" fn(context: *mut c_void, done: f32) -> i32>,
    /// The most bytes in a prototypes model. It gets as many centres as fit, up to 256, or 64 with
    /// 0, the default; but never more than there are rows. Less than labelmeter_prototypes_size of
    /// one centre is refused with LABELMETER_ERROR_MODEL_LIMIT_TOO_SMALL.
    pub max_model_size: usize,
}

// SAFETY: `repr(C)`, begins with its size, and holds only numbers and pointers that may be NULL.
unsafe impl Growable for labelmeter_train_options {
    const FIRST_SIZE: usize = pinned(offset_of!(Self, progress) + size_of::<usize>(), 76, 104);
    const DEFAULT: Self = {
        let options = Options::new(Learner::Smlc);
        Self {
            size: size_of::<Self>(),
            learner: options.learner.id(),
            scaling: options.scaling.id(),
            kernel: options.kernel.id(),
            rule: options.rule.id(),
            gamma: 0.0,
            degree: 0,
            coef0: options.coef0,
            lambda: 0.0,
            neighbours: options.neighbours,
            smoothing: options.smoothing,
            cost: options.cost,
            tolerance: options.tolerance,
            max_epochs: options.max_epochs,
            cache_size: options.cache_size,
            threads: options.threads,
            context: ptr::null_mut(),
            run: None,
            progress: None,
            max_model_size: 0,
        }
    };
}

impl labelmeter_train_options {
    /// # Safety
    /// NULL, or as for [`Growable::read`].
    unsafe fn or_default(options: *const Self) -> Result<Self> {
        if options.is_null() {
            return Ok(Self::DEFAULT);
        }
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::read(options) }?)
    }

    fn checked(&self) -> Result<Options> {
        Ok(Options {
            learner: known(Learner::from_id(self.learner))?,
            scaling: known(Scaling::from_id(self.scaling))?,
            kernel: known(Kernel::from_id(self.kernel))?,
            rule: known(Rule::from_id(self.rule))?,
            gamma: (self.gamma != 0.0).then_some(self.gamma),
            degree: (self.degree != 0).then_some(self.degree),
            coef0: self.coef0,
            lambda: (self.lambda != 0.0).then_some(self.lambda),
            neighbours: self.neighbours,
            smoothing: self.smoothing,
            cost: self.cost,
            tolerance: self.tolerance,
            max_epochs: self.max_epochs,
            cache_size: self.cache_size,
            threads: self.threads,
            max_model_size: (self.max_model_size != 0).then_some(self.max_model_size),
        })
    }
}

impl Executor for labelmeter_train_options {
    fn run(&mut self, jobs: &mut [Job<'_>]) {
        unsafe extern "C" fn run_one(jobs: *mut c_void, index: usize) {
            // SAFETY: the callback's contract: the index is in range, and no other call has it.
            unsafe { &mut *jobs.cast::<Job<'_>>().add(index) }.run();
        }
        if let Some(run) = self.run {
            // SAFETY: the callback's contract: it is done with the jobs when it returns.
            unsafe {
                run(
                    self.context,
                    Some(run_one),
                    jobs.as_mut_ptr().cast(),
                    jobs.len(),
                )
            };
        }
    }

    fn progress(&mut self, done: f32) -> ControlFlow<()> {
        let Some(progress) = self.progress else {
            return ControlFlow::Continue(());
        };
        // SAFETY: the caller gave this function and its context together.
        match unsafe { progress(self.context, done) } {
            0 => ControlFlow::Continue(()),
            _ => ControlFlow::Break(()),
        }
    }
}

/// Fills in the defaults. `size` is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_train_options_init(
    options: *mut labelmeter_train_options,
    size: usize,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    status(|| Ok(unsafe { labelmeter_train_options::DEFAULT.write(options, size) }?))
}

/// The bytes that labelmeter_train needs for its workspace and for the model. It follows none of
/// the pointers in `examples`, so it can be asked before there is any data. NULL options are the
/// defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_train_sizes(
    options: *const labelmeter_train_options,
    examples: *const labelmeter_examples,
    workspace_size: *mut usize,
    model_size: *mut usize,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    status(|| unsafe {
        let options = labelmeter_train_options::or_default(options)?.checked()?;
        let trainer = Trainer::new(&options, labelmeter_examples::read(examples)?.shape()?)?;
        let (workspace_size, model_size) = (output(workspace_size)?, output(model_size)?);
        workspace_size.write(trainer.workspace_size());
        model_size.write(trainer.model_size());
        Ok(())
    })
}

/// The bytes in a prototypes model with so many centres. With one centre, it is the least
/// `max_model_size`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_prototypes_size(
    features: usize,
    labels: usize,
    centres: usize,
    size: *mut usize,
) -> labelmeter_status {
    status(|| {
        let bytes = prototypes_size(features, labels, centres);
        require(bytes <= isize::MAX as usize, SizeOverflow)?;
        // SAFETY: the header's rules.
        unsafe { output(size) }?.write(bytes);
        Ok(())
    })
}

/// Fits the scaling, tunes what the options leave open, and writes a model of `model_size` bytes
/// into `bytes`. Both buffers may have any alignment. LABELMETER_MODEL_CONVERGED tells whether
/// Rank-SVM or logistic regression met its tolerance.
///
/// Bad input is refused before `bytes` is touched, and `fault`, unless NULL, says where it is. After
/// LABELMETER_ERROR_CANCELLED or LABELMETER_ERROR_ILL_CONDITIONED, `bytes` holds no model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn labelmeter_train(
    options: *const labelmeter_train_options,
    examples: *const labelmeter_examples,
    workspace: *mut c_void,
    workspace_size: usize,
    bytes: *mut c_void,
    capacity: usize,
    model_size: *mut usize,
    fault: *mut labelmeter_fault,
) -> labelmeter_status {
    // SAFETY: the header's rules.
    unsafe {
        status_with_fault(fault, || {
            let mut options = labelmeter_train_options::or_default(options)?;
            let examples = labelmeter_examples::read(examples)?.labelled()?;
            let trainer = Trainer::new(&options.checked()?, examples.shape())?;
            let (workspace, bytes) = (
                buffer(workspace.cast(), workspace_size)?,
                buffer(bytes.cast(), capacity)?,
            );
            let model_size = output(model_size)?;
            let info = trainer.check(&examples, workspace_size, capacity)?;
            let workspace = zeroed(workspace, trainer.workspace_size());
            let bytes = zeroed(bytes, info.size());
            let model = trainer.train_checked(info, &examples, &mut options, workspace, bytes)?;
            model_size.write(model.as_bytes().len());
            Ok(())
        })
    }
}
