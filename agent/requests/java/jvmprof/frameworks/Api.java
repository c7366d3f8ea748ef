package jvmprof.frameworks;

import jvmprof.requests.EntryHook;
import jvmprof.requests.Framework;
import jvmprof.requests.Hook;
import jvmprof.requests.Request;
import jvmprof.requests.Visit;
import jvmprof.requests.Worker;

/** Fills in the empty methods of jvmprof.Profiler.Scope, which is in the API's jar. */
public final class Api implements Framework {
  private final Hook beginRequest =
      new EntryHook(0) {
        @Override
        protected void called(Object scope, Object name, Object unused) {
          Worker worker = Worker.current();
          Request request = worker.newRequest();
          if (request != null) {
            request.setName(worker, String.valueOf(name));
            markAsBlock(worker.visit(scope, request));
          }
        }
      };

  private final Hook beginLabel =
      new EntryHook(0, 1) {
        @Override
        protected void called(Object scope, Object key, Object value) {
          markAsBlock(Worker.current().label(scope, String.valueOf(key), String.valueOf(value)));
        }
      };

  private final Hook nameRequest =
      new EntryHook(0) {
        @Override
        protected void called(Object none, Object name, Object unused) {
          Worker worker = Worker.current();
          if (worker.request() != null) {
            worker.request().setName(worker, String.valueOf(name));
          }
        }
      };

  private final Hook failRequest =
      new EntryHook() {
        @Override
        protected void called(Object none, Object first, Object second) {
          Request request = Worker.current().request();
          if (request != null) {
            request.setOutcome(true, false);
          }
        }
      };

  private final Hook close =
      new EntryHook() {
        @Override
        protected void called(Object scope, Object first, Object second) {
          Visit visit = Worker.current().find(scope);
          if (visit != null) {
            visit.end(false);
          }
        }
      };

  private static void markAsBlock(Visit visit) {
    if (visit != null) {
      visit.endsUnseen = true;
    }
  }

  @Override
  public Hook hookFor(String className, String method, String descriptor) {
    switch (method) {
      case "beginRequest":
        return beginRequest;
      case "beginLabel":
        return beginLabel;
      case "nameRequest":
        return nameRequest;
      case "failRequest":
        return failRequest;
      case "close":
        return close;
      default:
        return null;
    }
  }
}
