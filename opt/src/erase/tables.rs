//! Fills the tables, by following the contexts of the analysis through the functions that have been written.
//!
//! A type gets an entry only if it reaches a call that looks one up. Most calls of witnesses do not, for their callers
//! know the type.

use silo_ir::{Location, Type};

use super::descriptors::root_table;
use super::jobs::Job;
use super::reach::ContextId;
use super::{JobId, Program};

/// How a job is first reached.
#[derive(Clone, Copy)]
pub struct Origin {
    /// The last place in the user's code on the way.
    pub location: Option<Location>,
    /// Whether only a widened type leads there, so that it may never run.
    pub is_doubtful: bool,
}

#[derive(Clone, Copy)]
pub struct Arrival {
    pub job: JobId,
    pub context: ContextId,
    pub origin: Origin,
}

impl Program<'_> {
    /// Passes a context on to the jobs that run next. The job has been written.
    pub(super) fn follow(&mut self, arrival @ Arrival { job: id, context, origin }: Arrival) {
        if !self.jobs[id].contexts.insert(context) {
            return;
        }
        let (reach, (job, data)) = (self.reach, self.jobs.get_index(id).expect("an id is an index"));
        let instance = if let Job::Instance(instance) = job { Some(instance) } else { None };
        let own = instance.map(|instance| instance.callable).or(data.source);
        if own.is_some_and(|own| own != reach.context(context).callable) {
            // The caller has chosen the body for itself, or else this context is for another job of the same call.
            let chosen = reach.callees(context).filter(|(site, _)| site.is_none());
            return self.arrivals.extend(chosen.map(|(_, context)| Arrival { context, ..arrival }));
        }
        if let Some((instance, position)) = instance.and_then(|it| Some((it, self.table_argument(it)?))) {
            if let Some(owner) = self.table_owner(instance, position, reach.context(context).args[position]) {
                let job = self.add_entry(id, Some(owner), Job::Entry(instance.clone(), Some(owner)));
                let origin = Origin { is_doubtful: reach.has_widened(), ..origin };
                self.arrivals.push_back(Arrival { job, context, origin });
            }
        } else {
            // A job without a source only hands on what it is given.
            let next: Vec<_> = if own.is_some() { reach.callees(context).collect() } else { vec![(None, context)] };
            for (site, context) in next {
                self.arrivals.extend(data.requests.get(&site).into_iter().flatten().map(|request| {
                    let origin = Origin { location: request.location.or(origin.location), ..origin };
                    Arrival { job: request.job, context, origin }
                }));
            }
        }
        self.jobs[id].origin.get_or_insert(origin).is_doubtful &= origin.is_doubtful;
    }

    /// Adds the entries that do not depend on contexts: the answers of each head, and a trap for a table that may lack
    /// an entry.
    pub(super) fn add_default_entries(&mut self) {
        let heads: Vec<_> = self.descriptors.heads().collect();
        for id in 0..self.jobs.len() {
            match self.jobs.get_index(id).expect("an id is an index") {
                (&Job::Ask(question), _) => {
                    let answering =
                        heads.iter().copied().filter(|&head| question.is_answered_by(self.types.formal, head));
                    for head in answering.map(Some).chain([None]).collect::<Vec<_>>() {
                        self.add_entry(id, head, Job::Answer(question, head));
                    }
                }
                (Job::Instance(instance), entry) if self.table_argument(instance).is_some() => {
                    let is_primitive = instance.callable.chooser(instance.args.len()).is_none();
                    if !entry.has_entries || is_primitive && self.reach.has_widened() {
                        self.add_entry(id, None, Job::Entry(instance.clone(), None));
                    }
                }
                _ => {}
            }
        }
    }

    /// The name of the job that looks an entry up is its selector.
    fn add_entry(&mut self, lookup: JobId, owner: Option<Type>, job: Job) -> JobId {
        let (id, table) = (self.position(job), owner.map_or(root_table(), |owner| self.descriptors.table(owner)));
        self.jobs[lookup].has_entries = true;
        self.output.vtables.entry(table).or_default().methods.insert(self.jobs[lookup].name, self.jobs[id].name);
        id
    }
}
