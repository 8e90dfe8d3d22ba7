# Labels that mean the same. The first of each line stands for the rest.
synonyms:
  - [ok, okay, confirm, done, got it, yes, apply, accept]
  - [cancel, dismiss]
  - [settings, setting, preferences, preference, options, configuration, configure]
  - [search, find]
  - [delete, remove, trash]
  - [add, new, create, plus, "+"]
  - [edit, modify, change]
  - [back, navigate up, go back, navigate back]
  - [more, more options, overflow, more actions]
  - [menu, drawer, navigation drawer, main menu, navigation menu, sidebar]
  - [notification, alert, reminder]
  - [signin, sign in, log in, login]
  - [signout, sign out, log out, logout]
  - [signup, sign up, register, create account]
  - [cart, basket, bag, shopping cart]
  - [favorite, favourite, bookmark, starred]
  - [color, colour]
  - [license, licence]
  - [help, support, faq]
  - [about, info, information]
  - [next, continue]
  - [select, choose, pick]
  - [refresh, reload]
  - [profile, account, me]
  - [photo, picture, image]
  - [category, categories]
  - [sort, order by, sort by]
  - [checkout, check out]
  - [wifi, wi-fi, wlan]
  - [start, begin]
  - [exit, quit]
  - [rename, re-name]
  - [email, e-mail]
# Words that a label may gain or lose and still name the same thing.
filler: [a, an, the, my, your, our, this, to, of, for, and, in, with, app, application, manage, management,
  manager, settings, view, show, open, go, set, use, mode, theme, list, page, screen, center, centre, tab,
  button, icon, now, here, please, menu, more, detail, item, about, us, default, customize, select, edit]
# Words that change what a control does when a label gains or loses them.
decisive: ["no", not, never, don, dont, without, "on", "off", all, every, everyone, everything, only, later, always,
  once, cancel, stop, undo, delete, clear, reset, disable, enable, hide, block, pay, buy, send, post, share,
  signout, signin, exit, forever, permanently, anyway, except, other, auto, history, "-", add, failed, less,
  close, deny, allow, up, down, previous, next, first, last, min, max, from, account, profile, order, subscribe]
# Labels that order something done. One of them in another's place is another control.
commands: [ok, cancel, delete, add, edit, back, signin, signout, signup, next, save, send, pay, buy, share,
  follow, following, unfollow, install, uninstall, update, open, close, start, stop, play, pause, allow, deny,
  enable, disable, "on", "off", submit, checkout, like, unlike, subscribe, subscribed, unsubscribe, skip, retry,
  connect, disconnect, lock, unlock, mute, unmute, show, hide, join, leave, clear, reset, exit, undo, sold,
  expand, collapse, select, deselect, block, unblock, resume, decline, reject, "no", "-"]
# Parts of ids that say what kind of view it is, and nothing of its purpose.
id_noise: [btn, button, iv, tv, img, image, imageview, textview, text, txt, ll, rl, fl, cl, layout, view, container,
  id, ic, icon, item, root, wrapper, holder, content, action, label, title, name, row, cell, card, et, main,
  frame, parent, widget, group, box, panel, area, positive, negative, neutral, primary, secondary, ib, lay, rv]
# All that a switch may say about where it stands.
states: ["on", "off", enabled, disabled, checked, unchecked, not checked]
# What menus are made of, besides the synonyms above.
interface: [manage, management, manager, theme, mode, view, show, my,
  accessibility, advanced, alarm, appearance, archive, audio, background, backup, battery, bluetooth,
  brightness, cache, calendar, camera, changelog, chat, clock, cloud, comment, connection, contact, currency, custom,
  daily, dark, dashboard, data, date, developer, device, display, document, donate, download, export, feature,
  feedback, file, filter, folder, font, format, general, gesture, group, guide, history, home, import, inbox,
  interface, internet, keyboard, label, language, layout, legal, library, light, location, lock, map, media, message,
  network, night, note, overview, password, payment, permission, personal, playlist, policy, privacy, rate, recent,
  report, restore, review, ringtone, scan, schedule, security, service, shortcut, size, sound, source, statistics,
  storage, style, summary, sync, system, tag, task, template, terms, text, time, timer, tip, tool, tutorial, unit,
  update, usage, user, version, vibration, video, volume, wallpaper, widget, zone]
# Any word of a line in another's place reverses the meaning.
opposites:
  - [increase, decrease, raise, lower]
  - [in, out]
  - [left, right]
  - [top, bottom]
  - [high, low, highest, lowest]
  - [dark, light]
  - [import, export]
  - [upload, download]
  - [backup, restore]
  - [deposit, withdraw]
  - [buy, sell]
  - [public, private]
  - [ascending, descending]
  - [newest, oldest]
  - [large, medium, small]
  - [forward, back, rewind]
  - [today, tomorrow, yesterday]
  - [male, female]
